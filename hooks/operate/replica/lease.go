package replica

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/superfly/ltx"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/clock"
)

const leaseKey = "lease.json"

// ErrDeposed says that another instance has taken over, so this one must write nothing more.
var ErrDeposed = errors.New("another instance has taken over")

var errLapsed = errors.New("the lease could not be renewed in time")

// leaseObject says who may write the replica, and what the replica is known to hold.
type leaseObject struct {
	lineage
	// Holder names a process, or is empty once the lease is released.
	Holder  string `json:"holder"`
	Seconds int    `json:"seconds"`
	// Renewal makes every write a new version.
	Renewal int64 `json:"renewal"`
	progress
}

// progress is as of the last renewal, so the replica holds at least this much.
type progress struct {
	File ltx.TXID `json:"file"`
	// Checked is when a trial restore last worked.
	Checked time.Time `json:"checked,omitzero"`
}

// seenLease is the lease as it was read. The zero value is a bucket without one.
type seenLease struct {
	leaseObject
	version string
	age     time.Duration
}

// held goes by the bucket's clock alone, so the hosts' clocks need not agree. Its times are cut to whole seconds.
func (s seenLease) held() bool {
	return s.Holder != "" && s.age <= time.Duration(s.Seconds)*time.Second
}

func readLease(ctx context.Context, from *bucket.Bucket) (seen seenLease, err error) {
	text, object, err := from.Get(ctx, leaseKey)
	if errors.Is(err, bucket.ErrNotFound) {
		return seen, nil
	}
	if err != nil {
		return seen, err
	}
	seen.version, seen.age = object.Version, object.Age
	if json.Unmarshal(text, &seen.leaseObject) != nil || seen.Inbox == "" {
		return seen, damaged(from, "its "+leaseKey+" cannot be read")
	}
	return seen, nil
}

// lease is the right to write, as its holder knows it. It is safe for concurrent use.
type lease struct {
	place
	length time.Duration
	clock  *clock.Clock

	writing sync.Mutex // guards object and version
	object  leaseObject
	version string

	mu sync.Mutex
	// A host's sleep may stop either clock, so the lease ends when the first of them says so.
	until          time.Time
	untilMonotonic time.Duration
	failure        error // of the last renewal
}

// place is the bucket, and whether it can be trusted with conditions.
type place struct {
	*bucket.Bucket
	conditional bool
}

func (p place) only(condition bucket.If) bucket.If {
	if !p.conditional {
		return bucket.If{}
	}
	return condition
}

// write takes, renews or releases the lease, with a change to its object.
func (l *lease) write(ctx context.Context, change func(*leaseObject)) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if errors.Is(l.check(), ErrDeposed) {
		return ErrDeposed
	}
	ctx, cancel := context.WithTimeout(ctx, max(l.length/2, 5*time.Second))
	defer cancel()
	began, beganMonotonic := l.clock.Now().Round(0), l.clock.Monotonic()
	holder := l.object.Holder
	change(&l.object)
	l.object.Renewal++
	err := l.put(ctx, holder)

	l.mu.Lock()
	defer l.mu.Unlock()
	if !errors.Is(l.failure, ErrDeposed) {
		l.failure = err
	}
	if err == nil {
		l.until, l.untilMonotonic = began.Add(l.length), beganMonotonic+l.length
	}
	return err
}

func (l *lease) put(ctx context.Context, holder string) error {
	text, _ := json.Marshal(l.object) // texts, numbers and a time always encode
	put := func() error {
		condition := l.only(bucket.If{Absent: l.version == "", Version: l.version})
		version, err := l.Put(ctx, leaseKey, bytes.NewReader(text), condition)
		if err == nil {
			l.version = version
		}
		return err
	}
	if l.conditional {
		if err := put(); !errors.Is(err, bucket.ErrConflict) && !errors.Is(err, bucket.ErrNotFound) {
			return err
		}
	}
	// The version may be that of our own last write, whose answer was lost.
	seen, err := readLease(ctx, l.Bucket)
	if err != nil {
		return err
	}
	if seen.version != l.version && seen.Holder != holder {
		return ErrDeposed
	}
	l.version = seen.version
	return put()
}

// depose records that the bucket has shown another writer.
func (l *lease) depose() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = ErrDeposed
}

// check returns nil while the lease holds.
func (l *lease) check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case errors.Is(l.failure, ErrDeposed):
		return ErrDeposed
	case l.clock.Monotonic() < l.untilMonotonic && l.clock.Now().Round(0).Before(l.until):
		return nil
	case l.failure != nil:
		return l.failure
	}
	return errLapsed
}

// problem also reports a failed renewal of a lease that still holds.
func (l *lease) problem() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure
}
