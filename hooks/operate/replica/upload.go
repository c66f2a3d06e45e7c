package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/worker"
)

const (
	// idleGap is how long a change that nobody waits for, such as a summary, may stay out of the bucket.
	idleGap = time.Second
	// waitLimit is under the 10 seconds after which many senders hang up.
	waitLimit = 8 * time.Second
	// firstRoundTime is more than a first upload takes, unless it is of a whole database.
	firstRoundTime = time.Second
	// largeFile is a size whose upload a sender should not wait behind.
	largeFile = 32 << 20
)

var errSlow = fmt.Errorf("%w in time", bucket.ErrUnavailable)

// round is one upload, shared by all who began to wait before it did.
type round struct {
	done chan struct{}
	err  error
}

func newRound() *round { return &round{done: make(chan struct{})} }

// uploads is guarded by the replica's mutex.
type uploads struct {
	logEnd  func(context.Context) (int64, error)
	through int64 // the seq up to which the bucket has the events
	next    *round
	failure error
	// large is set while a large file is on its way, and firstRound is closed when the first round has ended.
	large      bool
	firstRound chan struct{}
	// behind is set while a change is known not to be in the bucket. It had everything at current, a monotonic time.
	behind  bool
	current time.Duration
}

// Start begins the uploads, once the database is open and migrated. logEnd reads the seq of its latest event.
func (r *Replica) Start(logEnd func(context.Context) (int64, error)) {
	r.mu.Lock()
	r.logEnd, r.current = logEnd, r.deps.Clock.Monotonic()
	r.mu.Unlock()
	r.uploading.Go(r.run)
}

func (r *Replica) stopUploads() (started bool) {
	r.uploading.Stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logEnd != nil
}

// Wait returns nil once the bucket has all that was committed before the call, and this instance still holds the lease.
// Commits go on during an upload, and all who wait share the next one.
func (r *Replica) Wait(ctx context.Context) error {
	r.mu.Lock()
	next := r.next
	r.mu.Unlock()
	r.wake.Send()
	limit := time.NewTimer(waitLimit)
	defer limit.Stop()
	select {
	case <-next.done:
		return next.err
	case <-limit.C:
		return errSlow
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Through returns the seq up to which the bucket has the events, or 0 while this instance may not act on them.
func (r *Replica) Through() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lease.check() != nil {
		return 0
	}
	return r.through
}

// Occupied reports whether a wait would now be long, because a large file is on its way or this instance is deposed.
// Just after the start it takes a moment to know.
func (r *Replica) Occupied(ctx context.Context) bool {
	select {
	case <-r.firstRound:
	default:
		ctx, cancel := context.WithTimeout(ctx, firstRoundTime)
		defer cancel()
		select {
		case <-r.firstRound:
		case <-ctx.Done():
			return true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.large || errors.Is(r.lease.check(), ErrDeposed)
}

// Checkpoint moves the write-ahead log into the database, which only Litestream may do.
func (r *Replica) Checkpoint() error {
	return r.db.Checkpoint(context.Background(), litestream.CheckpointModePassive)
}

func (r *Replica) run(ctx context.Context) {
	first := sync.OnceFunc(func() { close(r.firstRound) })
	for ctx.Err() == nil {
		r.mu.Lock()
		this := r.next
		r.next = newRound()
		r.mu.Unlock()

		this.err = r.upload(ctx)
		close(this.done)
		first()
		if errors.Is(this.err, ErrDeposed) {
			r.noteDeposed()
		}
		if this.err != nil {
			worker.Sleep(ctx, idleGap/4, nil)
		}
		worker.Sleep(ctx, idleGap, r.wake)
	}
}

// upload brings the bucket up to date with every commit before the call.
func (r *Replica) upload(ctx context.Context) (err error) {
	began := r.deps.Clock.Monotonic()
	end, err := r.logEnd(ctx)
	// What a failed round left goes first, so that an outage leaves one file waiting and not one for each try.
	if err == nil {
		err = r.uploadFiles(ctx)
	}
	if err == nil {
		err = r.db.Sync(ctx)
	}
	if err == nil {
		err = r.uploadFiles(ctx)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && end != r.through {
		err = r.local.noteUploaded(end)
	}
	switch {
	case ctx.Err() != nil:
		return err
	case err != nil && r.failure == nil:
		slog.Error("the replica cannot be written", "replica", r.place.String(), "error", err)
	case err == nil && r.failure != nil:
		slog.Info("the replica can be written again")
	}
	r.failure, r.behind, r.large = err, err != nil, false
	if err == nil {
		r.through, r.current = end, began
	}
	return err
}

// uploadFiles sends Litestream's new files in their order, each inside the lease.
func (r *Replica) uploadFiles(ctx context.Context) error {
	local, err := r.db.Pos()
	if err != nil {
		return err
	}
	for sent := false; ; sent = true {
		r.mu.Lock()
		number := r.progress.File + 1
		r.mu.Unlock()
		if err := r.checkLease(ctx); err != nil {
			return err
		}
		if number > local.TXID && sent {
			return removeBefore(r.db, local.TXID)
		}
		if number > local.TXID {
			return nil
		}
		if err := r.uploadFile(ctx, number); err != nil {
			return err
		}
	}
}

// checkLease asks the bucket about a lease that ran out while the process was paused, since it may still be ours.
func (r *Replica) checkLease(ctx context.Context) error {
	if err := r.lease.check(); !errors.Is(err, errLapsed) {
		return err
	}
	if err := r.writeLease(ctx, func(*leaseObject) {}); err != nil {
		return err
	}
	return r.lease.check()
}

func (r *Replica) uploadFile(ctx context.Context, number ltx.TXID) error {
	file, err := os.Open(r.db.LTXPath(0, number, number))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r.mu.Lock()
	r.behind, r.large = true, info.Size() > largeFile
	r.mu.Unlock()

	err = r.place.add(ctx, number, io.NewSectionReader(file, 0, info.Size()))
	if errors.Is(err, bucket.ErrConflict) {
		return ErrDeposed
	}
	if err == nil {
		r.mu.Lock()
		r.progress.File = number
		r.mu.Unlock()
	}
	return err
}
