package replica

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/bucket/buckettest"
)

var errCut = errors.New("the process ends here")

func TestEveryFolderStartsAfterATakeoverThatWasCutShort(t *testing.T) {
	for name, cut := range map[string]func(*instance, *buckettest.Server){
		"before the fence": func(_ *instance, server *buckettest.Server) {
			server.Misbehave(func(r *http.Request) buckettest.Fault {
				if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ".ltx") {
					return buckettest.Forbid
				}
				return buckettest.None
			})
		},
		"during the restore": func(in *instance, _ *buckettest.Server) {
			in.deps.Verify = func(context.Context, string) error { return errCut }
		},
		"once the older database is gone": func(in *instance, _ *buckettest.Server) {
			moveAside := in.deps.MoveAside
			in.deps.MoveAside = func(dir string) error { return errors.Join(moveAside(dir), errCut) }
		},
	} {
		for _, next := range []string{"the last holder", "the one that took over"} {
			t.Run(name+", then "+next, func(t *testing.T) {
				server := newServer(t)
				holder := start(t, server, t.TempDir())
				holder.must(holder.add("a"))
				holder.stop()

				taker := newInstance(t, server, t.TempDir())
				cut(taker, server)
				if err := taker.Take(t.Context(), func() {}); err == nil {
					t.Fatal("the takeover was not cut short")
				}
				taker.kill()
				server.Always(buckettest.None)
				taker.expire()

				dir := holder.dir
				if next != "the last holder" {
					dir = taker.dir
				}
				in := start(t, server, dir)
				in.must(in.add("b"))
				in.stop()
				start(t, server, t.TempDir()).expect("a b")
			})
		}
	}
}

func TestThePartsOfAnUploadThatNeverEndedLeaveTheBucket(t *testing.T) {
	server := newServer(t)
	in := start(t, server, t.TempDir())
	var aborted atomic.Int64
	var alive atomic.Bool
	server.Misbehave(func(r *http.Request) buckettest.Fault {
		if !r.URL.Query().Has("uploadId") {
			return buckettest.None
		}
		if !alive.Load() { // as after a kill, neither the end nor the abort arrives
			return buckettest.Forbid
		}
		aborted.Add(1)
		return buckettest.None
	})
	large := io.MultiReader(strings.NewReader(strings.Repeat("x", 6<<20)))
	if _, err := in.place.Put(t.Context(), keyOf(snapshots, 1, 99), large, bucket.If{}); err == nil {
		t.Fatal("the upload ended")
	}
	alive.Store(true)
	step := in.upkeep()
	in.keepUp(step)
	if aborted.Load() != 0 {
		t.Fatal("an upload that may still be under way was aborted")
	}
	for range 2 {
		in.clock.Advance(snapshotGap + upkeepGap)
		in.keepUp(step)
	}
	if aborted.Load() != 1 {
		t.Errorf("it was aborted %d times", aborted.Load())
	}
}
