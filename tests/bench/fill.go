package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// rareSlug sends only the oldest events, which is the worst case for its filter.
const rareSlug = "legacy"

// turns is the order in which the other sources send a batch.
var turns = strings.Fields("shop shop payments shop support shop payments shop payments shop")

// filled returns a scratch copy of an inbox that a binary filled with so many events, all indexed.
// The original stays for the next run; delete the current binary's after a change to the schema.
func (b *bench) filled(s *scope, program binary, size int) string {
	original := filepath.Join(b.dir, fmt.Sprint(strings.ToLower(strings.ReplaceAll(program.name, " ", "-")), "-events-", size))
	if _, err := os.Stat(original); err != nil {
		s.within(func(s *scope) { s.must(os.Rename(fill(s, program, size), original)) })
	}
	return copyOf(s, original)
}

// fill sends events through intake in batches, one in fifty of them twice, and returns the folder.
func fill(s *scope, program binary, size int) string {
	dir := filepath.Join(s.TempDir(), "inbox")
	in, started := program.start(s, dir), time.Now()
	for _, slug := range []string{"shop", "payments", "support", rareSlug} {
		in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":"generic","secret":%q}`, slug, secret))
	}
	s.Logf("filling an inbox with %s events, once", count(size))
	random, perBatch := rand.New(rand.NewPCG(1, 1)), min(1000, size/100)
	for first, slug := 0, rareSlug; first < size; first, slug = first+perBatch, turns[first/perBatch%len(turns)] {
		var items []string
		for n := first; n < min(first+perBatch, size); n++ {
			items = append(items, event(fmt.Sprintf("evt_%07x%015d", random.IntN(1<<28), n), n, 1000))
			if n%50 == 0 {
				items = append(items, items[len(items)-1])
			}
		}
		in.Send("/webhook/"+slug, "["+strings.Join(items, ",")+"]", "Authorization", "Bearer "+secret).Expect(http.StatusOK)
	}
	in.ExpectInt(size, eventsStored)
	stored := time.Now()
	admin := in.Admin()
	awaitIndex(s, admin)
	expectFound(admin, size-1)
	s.Logf("stored in %v, indexed in a further %v", stored.Sub(started).Round(time.Second), time.Since(stored).Round(time.Second))
	in.Stop()

	// No model ran, so that the filters by state have something to find, some events are given one.
	_, err := in.DB().Exec(`UPDATE events SET summary_state = iif(event_id LIKE '%000', 'failed', 'done') WHERE event_id LIKE '%0'`)
	s.must(err)
	return dir
}
