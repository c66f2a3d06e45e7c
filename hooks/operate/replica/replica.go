// Package replica keeps a copy of the database in a bucket, by Litestream, and the lease to write it.
//
// take.go is the start: it waits for the lease, and restores an empty folder. upload.go then makes each commit durable
// in the bucket. upkeep.go merges the files there, removes old ones and tries a restore every day.
package replica

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/benbjohnson/litestream"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
)

// Deps is what a replica needs of the rest of the program.
type Deps struct {
	Dir   string // the data folder
	Clock *clock.Clock
	// Verify fails unless a folder holds a sound database that this release can serve.
	Verify func(ctx context.Context, dir string) error
	// HasRoom reports whether the disk can take a second copy of the database.
	HasRoom func(ctx context.Context) bool
	// MoveAside takes the database, if any, out of a data folder, and keeps it.
	MoveAside func(dir string) error
}

// Replica is one instance's view of it. Call Take, open the database, call Start, close the database, call Close.
// All else is safe for concurrent use.
type Replica struct {
	config Config
	deps   Deps
	holder string // names this process in the lease

	probed, stoodBy     bool // for Take
	renewing, uploading worker.Group
	wake                worker.Signal
	deposed             chan struct{}
	depose              sync.Once

	mu       sync.Mutex
	place    place
	phase    Phase
	lease    *lease
	local    folder
	db       *litestream.DB
	progress progress
	uploads
	checkFailure error
}

// New makes no call. The config must be checked.
func New(config Config, in *bucket.Bucket, deps Deps) *Replica {
	return &Replica{config: config, deps: deps, holder: rand.Text(), place: place{Bucket: in}, phase: Starting,
		wake: worker.NewSignal(), deposed: make(chan struct{}),
		next: newRound(), firstRound: make(chan struct{})}
}

func (r *Replica) enter(phase Phase, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure != nil && r.failure == nil {
		slog.Error("waiting for the replica's bucket", "replica", r.place.String(), "error", failure)
	}
	if phase == StandingBy && r.phase != StandingBy {
		slog.Info("another instance holds the lease; standing by, and queueing senders' requests in the bucket",
			"wait_if_it_died", r.config.Lease)
	}
	r.phase, r.failure = phase, failure
}

// renew keeps the lease, and notes in it how far the replica has come.
func (r *Replica) renew(ctx context.Context) {
	for wait := r.config.Lease / 3; ; {
		worker.Sleep(ctx, wait, nil)
		if ctx.Err() != nil {
			return
		}
		err := r.writeLease(ctx, func(*leaseObject) {})
		if errors.Is(err, ErrDeposed) {
			r.noteDeposed()
			return
		}
		wait = r.config.Lease / 3
		if err != nil {
			wait = min(wait, time.Second)
		}
	}
}

func (r *Replica) writeLease(ctx context.Context, change func(*leaseObject)) error {
	r.mu.Lock()
	l, reached := r.lease, r.progress
	r.mu.Unlock()
	return l.write(ctx, func(object *leaseObject) {
		object.progress = reached
		change(object)
	})
}

// noteDeposed marks the folder, so that its next start stands by and then takes the replica's data.
func (r *Replica) noteDeposed() {
	r.mu.Lock()
	l, local, holding := r.lease, r.local, r.phase == Holding
	r.mu.Unlock()
	l.depose()
	if !holding {
		return
	}
	r.depose.Do(func() {
		local.MustRestore = true
		slog.Error("another instance has taken over the lease; this one stops writing", "error", local.save())
		close(r.deposed)
	})
}

// Deposed is closed once another instance has taken over. The process must then start over.
func (r *Replica) Deposed() <-chan struct{} { return r.deposed }

// Ending says what comes after Close.
type Ending int

const (
	// Stop releases the lease, so that a standby takes over at once.
	Stop Ending = iota
	// Restart keeps the lease for this folder's next start.
	Restart
)

// Flush ends the uploads with a last one, and the lease's renewals. Call it once nothing else writes.
func (r *Replica) Flush(ctx context.Context, ending Ending) error {
	started := r.stopUploads()
	r.renewing.Stop()
	r.mu.Lock()
	l := r.lease
	r.mu.Unlock()
	if l == nil || errors.Is(l.check(), ErrDeposed) {
		return nil
	}
	var err error
	if started {
		err = r.upload(ctx)
	}
	return errors.Join(err, r.writeLease(ctx, func(object *leaseObject) {
		if ending == Stop {
			object.Holder = ""
		}
	}))
}

// Close lets go of the database. Call it after all other connections have closed, or SQLite's locks would be dropped.
func (r *Replica) Close() {
	if r.db != nil {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		_ = r.db.Close(ended) // with an ended context it tries no upload of its own, and says so
	}
	r.place.Close()
}

// Status is for admins: its errors may name the bucket's host.
type Status struct {
	Place string
	Phase Phase
	// Waits says that senders' answers wait for the bucket, and Conditional that the bucket can keep instances apart.
	Waits, Conditional bool
	// Failure is why the bucket cannot be written now, or nil.
	Failure error
	// Lag is how long the oldest change that is not in the bucket may have waited.
	Lag time.Duration
	// Checked is when a trial restore last worked, and CheckFailure why the latest did not.
	Checked      time.Time
	CheckFailure error
}

// Status makes no call.
func (r *Replica) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := Status{Place: r.place.String(), Phase: r.phase, Waits: r.config.Wait, Conditional: r.place.conditional,
		Failure: r.failure, Checked: r.progress.Checked, CheckFailure: r.checkFailure}
	if s.Failure == nil && r.lease != nil {
		s.Failure = r.lease.problem()
	}
	if r.behind {
		s.Lag = r.deps.Clock.Monotonic() - r.current
	}
	return s
}
