package retention

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"onceover/hooks/event/redact"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
	"onceover/tests/harness"
)

// Rows that grow and shrink make SQLite balance its pages, which leaves copies that secure_delete never sees.
func TestNoCopyOfAnErasedEventStaysInTheUnusedPartsOfTheFile(t *testing.T) {
	t.Parallel()
	copies := 0
	for seed := range harness.Soak(3, 30) {
		copies += eraseAndScrub(t, rand.New(rand.NewPCG(27, uint64(seed+1))))
	}
	if copies == 0 {
		t.Error("these histories leave no copy, and so test nothing")
	}
}

// eraseAndScrub returns how many texts were left before the scrub.
func eraseAndScrub(t *testing.T, random *rand.Rand) (copies int) {
	const events = 120
	f := newFolder(t)
	f.add("e", events, 0)
	// Each text names its table and its event.
	writes := map[string]string{
		"events":      `UPDATE events SET summary = '%[2]s' WHERE seq = %[1]d`,
		"bodies":      `UPDATE bodies SET line = '%[2]s' WHERE seq = %[1]d`,
		"differing":   `REPLACE INTO differing_bodies (seq, fingerprint, number, content_type, body) VALUES (%d, 1, 2, '', '%s')`,
		"deliveries":  `REPLACE INTO deliveries (seq, slot, number, received_at, retry, replayed_by, differs) VALUES (%d, 2, 2, 1, '%s', '', 0)`,
		"forwards":    `REPLACE INTO forwards (seq, outbox, again, state, due, reply) VALUES (%d, 1, 0, 'delivered', 0, '%s')`,
		"notes":       `REPLACE INTO notes VALUES (%[1]d, %[1]d, '', '', '', 1, '%[2]s')`,
		"references":  `REPLACE INTO event_references VALUES (%d, '%s')`,
		"corrections": `REPLACE INTO summary_corrections VALUES (%d, '%s', '', '')`,
	}
	mark := func(table string, seq int) string { return fmt.Sprintf("<%s %d>", table, seq) }
	tables := slices.Sorted(maps.Keys(writes))
	var script []string
	for range 4 {
		for _, i := range random.Perm(events) {
			for _, table := range tables {
				script = append(script, fmt.Sprintf(writes[table], i+1, strings.Repeat(mark(table, i+1), 1+random.IntN(30))))
			}
		}
	}
	f.Run(`BEGIN;` + strings.Join(script, ";") + `; COMMIT`)

	erased := random.Perm(events)[:events/3]
	path := store.FileIn(f.App.DataDir())
	traces := func() (found []string) {
		file, err := os.ReadFile(path)
		f.Must(err)
		log, err := os.ReadFile(path + "-wal")
		f.Must(err)
		for _, i := range erased {
			for _, table := range tables {
				if text := []byte(mark(table, i+1)); bytes.Contains(file, text) || bytes.Contains(log, text) {
					found = append(found, string(text))
				}
			}
		}
		return found
	}
	for _, i := range erased {
		f.Must(f.Erase(int64(i+1), redact.WithoutItem))
	}
	f.Must(f.Purge(t.Context()))
	f.Must(f.TruncateWAL())
	left := traces()
	t.Logf("without a scrub: %v", left)

	f.Must(New(f.Store, 0, nil).clearFile(t.Context()))
	if left := traces(); len(left) > 0 {
		t.Errorf("the files still hold %v", left)
	}
	if owed, err := f.ScrubOwed(t.Context()); owed || err != nil {
		t.Errorf("a scrub is still owed: %v", err)
	}
	f.Must(sqlite.CheckFile(t.Context(), path))
	f.ExpectRows(events-len(erased), `forwards WHERE reply LIKE '<forwards ' || seq || '>%'`)
	return len(left)
}

func TestAScrubOfManyStepsBesideWritesHarmsNothing(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	first := f.add("e", 50, 0)
	// Overflow pages full of the bytes that begin a b-tree page, and an index that is balanced all the time.
	f.Run(`CREATE TABLE filler (key TEXT PRIMARY KEY, value);
		INSERT INTO filler VALUES ('large', CAST(replace(hex(zeroblob(1500000)), '0', char(13, 0)) AS BLOB))`)
	f.Must(f.Erase(first.Seq, redact.WithoutItem))
	f.Must(f.Purge(t.Context()))
	steps := 0
	for ; ; steps++ {
		worked, err := f.ScrubStep(t.Context())
		f.Must(err)
		if !worked {
			break
		}
		f.Run(`INSERT INTO filler SELECT hex(randomblob(40)), 1 FROM events`)
	}
	if steps < 3 {
		t.Errorf("it took %d steps", steps)
	}
	f.Must(sqlite.CheckFile(t.Context(), store.FileIn(f.App.DataDir())))
	f.ExpectRows(50*steps, `filler WHERE value = 1`)
	f.ExpectRows(1, `filler WHERE value = CAST(replace(hex(zeroblob(1500000)), '0', char(13, 0)) AS BLOB)`)
}
