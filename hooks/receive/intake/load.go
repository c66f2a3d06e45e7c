package intake

import (
	"sync/atomic"
	"time"
)

const (
	loadWindow = 100 * time.Millisecond
	// Intake is busy while its SQL statements take more than 1/busyShare of the time. Waiting for the disk or
	// for the writer does not count: it leaves the processor free, so resting the background work would gain
	// senders nothing.
	busyShare = 8
)

// load tells whether intake is busy. Its times are monotonic.
type load struct {
	since, worked time.Duration // these belong to the committer's goroutine
	highUntil     atomic.Int64
}

func (l *load) add(worked, now time.Duration) {
	l.worked += worked
	if window := now - l.since; window >= loadWindow {
		if l.worked > window/busyShare {
			l.highUntil.Store(int64(now + 2*loadWindow))
		}
		l.since, l.worked = now, 0
	}
}

func (l *load) high(now time.Duration) bool { return int64(now) < l.highUntil.Load() }
