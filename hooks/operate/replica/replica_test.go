package replica

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/superfly/ltx"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/bucket/buckettest"
	"onceover/hooks/store"
	"onceover/tests/suite"
)

func TestAnEmptyFolderGoesOnFromTheReplicaWithoutUploadingItAgain(t *testing.T) {
	server := newServer(t)
	first := start(t, server, t.TempDir())
	for range 20 {
		first.exec(`INSERT INTO rows (text) VALUES (hex(randomblob(50000)))`)
	}
	first.must(first.add("a"))
	before := first.files().last()
	first.kill()
	first.expire()

	second := start(t, server, t.TempDir())
	second.must(second.add("b"))
	second.stop()
	third := start(t, server, second.dir)
	third.must(third.add("c"))
	third.stop()

	last := start(t, server, t.TempDir())
	last.expect("a b c")
	for _, file := range last.files().list {
		if file.MinTXID > before && file.Size > 100_000 {
			t.Errorf("file %d has %d bytes, of a database of 2 MB", file.MinTXID, file.Size)
		}
	}
}

func TestAPausedHolderIsRefusedByTheBucketItself(t *testing.T) {
	server := newServer(t)
	paused := start(t, server, t.TempDir())
	paused.must(paused.add("a"))
	paused.expire() // by its own clocks, it still holds the lease
	next := newInstance(t, server, t.TempDir())
	next.must(next.Take(t.Context(), func() {}))

	if err := paused.add("lost"); !errors.Is(err, ErrDeposed) || paused.Through() != 0 {
		t.Fatalf("the paused holder got %v, and would forward through %d", err, paused.Through())
	}
	<-paused.Deposed()
	paused.stop()
	next.open()
	next.must(next.add("b"))
	next.stop()
	start(t, server, paused.dir).expect("a b")
}

func TestAFolderWhoseFileLostToALateFenceGoesOnFromTheReplica(t *testing.T) {
	for _, marked := range []bool{true, false} {
		t.Run(fmt.Sprint("marked ", marked), func(t *testing.T) {
			server := newServer(t)
			in := start(t, server, t.TempDir())
			in.must(in.add("a"))
			replica := in.files()
			_, err := replica.fence(t.Context(), replica.list[len(replica.list)-1], time.Now())
			in.must(err)
			if err := in.add("refused"); !errors.Is(err, ErrDeposed) {
				t.Fatal(err)
			}
			<-in.Deposed()
			in.kill()
			if !marked { // the kill came first
				in.must(in.local.save())
			}
			in = start(t, server, in.dir)
			in.must(in.add("b"))
			in.expect("a b")
			in.stop()
			start(t, server, t.TempDir()).expect("a b")
		})
	}
}

func TestADatabaseThatLostItsLogAfterAKillReplacesTheReplicaOnlyIfAllowed(t *testing.T) {
	server := newServer(t)
	in := start(t, server, t.TempDir())
	in.must(in.add("a"))
	in.stop()
	in = start(t, server, in.dir)
	in.must(in.add("b")) // the lease is not renewed after this
	dir := copyOf(t, in.dir)
	in.kill()
	in.must(errors.Join(os.Remove(store.FileIn(dir)+"-wal"), os.RemoveAll(store.FileIn(dir)+"-shm")))
	expectRefusal(t, server, dir, "is older than")

	in.must(AllowOlder(dir))
	in = start(t, server, dir)
	in.must(in.add("c"))
	want := in.rows()
	in.stop()
	start(t, server, t.TempDir()).expect(want)
}

func TestNothingIsAcknowledgedOutsideTheLease(t *testing.T) {
	for name, pass := range map[string]func(*instance){
		"time has passed": func(in *instance) { in.clock.Advance(2 * time.Hour) },
		"the host slept":  func(in *instance) { in.clock.Set(time.Now().Add(2 * time.Hour)) },
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			in := start(t, server, t.TempDir())
			server.Misbehave(func(r *http.Request) buckettest.Fault {
				if strings.HasSuffix(r.URL.Path, leaseKey) {
					return buckettest.Fail
				}
				return buckettest.None
			})
			in.must(in.add("in time"))
			pass(in)
			if err := in.add("a"); !errors.Is(err, bucket.ErrUnavailable) || in.Through() != 0 {
				t.Fatalf("got %v, and would forward through %d", err, in.Through())
			}
			server.Always(buckettest.None)
			in.must(in.writeLease(t.Context(), func(*leaseObject) {}))
			in.must(in.add("b"))
		})
	}
}

func TestOfManyWhoStartTogetherOneHoldsTheLease(t *testing.T) {
	server := newServer(t)
	start(t, server, t.TempDir()).stop()
	var standbys sync.WaitGroup
	phases := make([]Phase, 6)
	for i := range phases {
		in := newInstance(t, server, t.TempDir())
		ctx, cancel := context.WithCancel(t.Context())
		standbys.Go(func() {
			_ = in.Take(ctx, func() {
				if in.Status().Phase == StandingBy {
					cancel()
				}
			})
			phases[i] = in.Status().Phase
		})
		defer cancel()
	}
	standbys.Wait()
	slices.Sort(phases)
	if phases[0] != Holding || phases[1] != StandingBy {
		t.Errorf("got %v", phases)
	}
}

func TestWhatWasAcknowledgedSurvivesFailedAndLostAnswers(t *testing.T) {
	server := newServer(t)
	var mu sync.Mutex
	random := mathrand.New(mathrand.NewPCG(suite.Seed(), 1))
	flaky := func(*http.Request) buckettest.Fault {
		mu.Lock()
		defer mu.Unlock()
		return []buckettest.Fault{buckettest.Fail, buckettest.Lose, 0, 0, 0, 0}[random.IntN(6)]
	}
	var acknowledged []string
	for life := range 3 {
		in := newInstance(t, server, t.TempDir())
		server.Misbehave(flaky)
		in.must(in.Take(t.Context(), func() {}))
		server.Always(buckettest.None)
		in.open()
		for _, text := range acknowledged {
			if !slices.Contains(strings.Fields(in.rows()), text) {
				t.Fatalf("%s is lost from %s", text, in.rows())
			}
		}
		server.Misbehave(flaky)
		for i := range 8 {
			text := fmt.Sprint(life, "-", i)
			switch err := in.add(text); {
			case err == nil:
				acknowledged = append(acknowledged, text)
			case !errors.Is(err, bucket.ErrUnavailable):
				t.Fatal(err)
			}
		}
		in.kill()
		server.Always(buckettest.None)
		in.expire()
	}
	if len(acknowledged) < 14 {
		t.Errorf("only %d were acknowledged", len(acknowledged))
	}
}

func TestAFolderNeverReplacesAReplicaThatItDidNotWrite(t *testing.T) {
	server := newServer(t)
	in := start(t, server, t.TempDir())
	in.must(in.add("a"))
	in.stop()
	older := copyOf(t, in.dir)
	in = start(t, server, in.dir)
	in.must(in.add("b"))
	in.stop()

	expectRefusal(t, server, older, "is older than", "move the folder away", "a new path")

	swapped := copyOf(t, in.dir)
	for _, suffix := range []string{"", "-wal"} {
		content, _ := os.ReadFile(store.FileIn(older) + suffix) // it may have no log
		in.must(os.WriteFile(store.FileIn(swapped)+suffix, content, 0o600))
	}
	expectRefusal(t, server, swapped, "is older than")

	elsewhere := buckettest.New()
	defer elsewhere.Close()
	other := start(t, elsewhere, t.TempDir())
	other.stop()
	expectRefusal(t, server, other.dir, "another inbox's")
	in.must(os.RemoveAll(other.dir + "/" + StateDir))
	expectRefusal(t, server, other.dir, "another inbox's or a backup's")

	start(t, server, in.dir).expect("a b")
}

func TestADamagedReplicaIsNeverTakenForAnEmptyOne(t *testing.T) {
	remove := func(in *instance, keys ...string) {
		for _, key := range keys {
			in.must(in.place.Delete(in.t.Context(), key))
		}
	}
	overwrite := func(in *instance, key string, change func([]byte) []byte) {
		content, _, err := in.place.Get(in.t.Context(), key)
		in.must(err)
		_, err = in.place.Put(in.t.Context(), key, bytes.NewReader(change(content)), bucket.If{})
		in.must(err)
	}
	for name, damage := range map[string]func(in *instance, keys []string){
		"the first file":       func(in *instance, keys []string) { remove(in, keys[0]) },
		"the first, and lease": func(in *instance, keys []string) { remove(in, keys[0], leaseKey) },
		"a middle file":        func(in *instance, keys []string) { remove(in, keys[1]) },
		"the last file":        func(in *instance, keys []string) { remove(in, keys[len(keys)-1]) },
		"every file":           func(in *instance, keys []string) { remove(in, keys...) },
		"a cut file": func(in *instance, keys []string) {
			overwrite(in, keys[1], func(b []byte) []byte { return b[:len(b)-30] })
		},
		"a changed byte": func(in *instance, keys []string) {
			overwrite(in, keys[1], func(b []byte) []byte { b[len(b)/2]++; return b })
		},
		"the lease": func(in *instance, _ []string) { overwrite(in, leaseKey, func([]byte) []byte { return []byte("?") }) },
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			in := start(t, server, t.TempDir())
			in.must(errors.Join(in.add("a"), in.add("b")))
			in.stop()
			var keys []string
			for _, file := range in.files().list {
				keys = append(keys, keyOf(0, file.MinTXID, file.MaxTXID))
			}
			damage(in, keys)
			dir := t.TempDir()
			expectRefusal(t, server, dir, "is damaged", "will not start empty", "onceover restore")
			if _, err := os.Stat(store.FileIn(dir)); err == nil {
				t.Error("the folder has a database")
			}
		})
	}
}

func TestAPathThatIsUnreadableOrInOtherUseIsRefused(t *testing.T) {
	server := newServer(t)
	server.Always(buckettest.Forbid)
	expectRefusal(t, server, t.TempDir(), "403 AccessDenied", "the keys may")
	server.Always(buckettest.None)
	in := newInstance(t, server, t.TempDir())
	_, err := in.place.Put(t.Context(), "photos/cat.jpg", strings.NewReader("x"), bucket.If{})
	in.must(err)
	expectRefusal(t, server, t.TempDir(), `"photos/cat.jpg" and no replica`)
}

func TestABucketWithoutConditionsIsNoticedAndStillServesOneInstance(t *testing.T) {
	for _, fault := range []buckettest.Fault{buckettest.None, buckettest.Ignore, buckettest.Reject} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			server := newServer(t)
			server.Always(fault)
			in := start(t, server, t.TempDir())
			in.must(in.add("a"))
			in.stop()
			in = start(t, server, t.TempDir())
			in.expect("a")
			if got := in.Status().Conditional; got != (fault == buckettest.None) {
				t.Errorf("Conditional is %v", got)
			}
		})
	}
}

// keepUp runs the upkeep until it has nothing more to do.
func (in *instance) keepUp(step func(context.Context) (time.Time, error)) {
	in.t.Helper()
	in.must(in.writeLease(in.t.Context(), func(*leaseObject) {}))
	in.must(in.Wait(in.t.Context()))
	for {
		next, err := step(in.t.Context())
		in.must(err)
		if next.After(in.clock.Now()) {
			return
		}
	}
}

func (in *instance) upkeep() func(context.Context) (time.Time, error) {
	job := in.Upkeep(func() bool { return true })
	return func(ctx context.Context) (time.Time, error) {
		_, next, err := job.Claim(ctx)
		return next, err
	}
}

func TestFilesAreMergedAndErasedContentLeavesTheBucket(t *testing.T) {
	server := newServer(t)
	in := start(t, server, t.TempDir())
	step := in.upkeep()
	secret := rand.Text()
	in.must(in.add(secret))
	in.keepUp(step)
	var want []string
	for i := range 2*merged + 3 {
		want = append(want, fmt.Sprint(i))
		in.must(in.add(want[i]))
	}
	in.keepUp(step)
	if plan, _ := in.files().plan(t.Context(), time.Time{}); len(plan) > merged || len(in.files().at(1)) != 2 {
		t.Errorf("a restore reads %d files, with %d merged ones", len(plan), len(in.files().at(1)))
	}
	holds := func() bool {
		return slices.ContainsFunc(in.files().list, func(file *ltx.FileInfo) bool {
			content, _, err := in.place.Get(t.Context(), keyOf(file.Level, file.MinTXID, file.MaxTXID))
			in.must(err)
			return bytes.Contains(content, []byte(secret)) // random text is stored as it is
		})
	}
	in.exec(`DELETE FROM rows WHERE text = ?`, secret)
	in.keepUp(step)
	if !holds() {
		t.Fatal("the test cannot see the text in the bucket")
	}
	for range 2 {
		in.clock.Advance(snapshotGap + upkeepGap)
		in.keepUp(step)
	}
	if status := in.Status(); holds() || in.clock.Now().Sub(status.Checked) > time.Hour {
		t.Errorf("the bucket holds the text: %v; status %+v", holds(), status)
	}
	in.stop()
	start(t, server, t.TempDir()).expect(strings.Join(want, " "))
}

func TestASnapshotThatCannotBeRestoredIsReportedAndIsAllThatIsDeleted(t *testing.T) {
	in := start(t, newServer(t), t.TempDir())
	step := in.upkeep()
	in.keepUp(step)
	in.must(in.add("a"))
	before := len(in.files().list)
	in.deps.Verify = func(context.Context, string) error { return errors.New("a bad page") }
	in.clock.Advance(3 * snapshotGap)
	in.must(in.writeLease(t.Context(), func(*leaseObject) {}))
	in.must(in.Wait(t.Context()))
	if _, err := step(t.Context()); err == nil || in.Status().CheckFailure == nil {
		t.Fatalf("got %v and %+v", err, in.Status())
	}
	in.keepUp(step)
	if after := len(in.files().list); after < before || len(in.files().at(snapshots)) != 1 {
		t.Errorf("%d files are left of %d, with the snapshots %v", after, before, in.files().at(snapshots))
	}
}

func TestAMomentInTimeIsRestoredIntoANewFolder(t *testing.T) {
	server := newServer(t)
	in := start(t, server, t.TempDir())
	in.must(in.add("a"))
	newest := func() time.Time { return in.files().list[len(in.files().list)-1].CreatedAt }
	between := newest().Add(time.Millisecond)
	for !newest().After(between) {
		in.must(in.add("b"))
	}
	in.must(in.add("c"))

	then := newInstance(t, server, t.TempDir())
	moment, err := then.RestoreAt(t.Context(), between)
	in.must(err)
	db, err := sql.Open("sqlite", store.FileIn(then.dir))
	in.must(err)
	defer db.Close()
	if got := rowsOf(t, db); !strings.HasPrefix(got, "a") || strings.Contains(got, "c") || moment.After(between) {
		t.Errorf("got %q as of %v, asked for %v", got, moment, between)
	}
	if _, err := then.RestoreAt(t.Context(), between); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("into a used folder: %v", err)
	}
	_, err = newInstance(t, server, t.TempDir()).RestoreAt(t.Context(), between.Add(-time.Hour))
	if err == nil || !strings.Contains(err.Error(), "the earliest time is") {
		t.Errorf("before the beginning: %v", err)
	}
}
