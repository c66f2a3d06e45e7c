// Package clock is the one source of the time, so that tests can set it.
package clock

import (
	"sync/atomic"
	"time"
)

// origin is where monotonic time is counted from.
var origin = time.Now()

// Clock tells the time. The zero value is the system's clock. It is safe for concurrent use.
type Clock struct {
	offset, advanced atomic.Int64
}

// Now returns the time of day, which the host may step in either direction.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Monotonic counts the time that really passes. Only differences between two readings mean anything.
func (c *Clock) Monotonic() time.Duration {
	return time.Since(origin) + time.Duration(c.advanced.Load())
}

// Advance lets time pass, for tests.
func (c *Clock) Advance(d time.Duration) {
	c.offset.Add(int64(d))
	c.advanced.Add(int64(d))
}

// Set steps the time of day as a host's clock is stepped, for tests. It runs on from there.
func (c *Clock) Set(now time.Time) { c.offset.Store(int64(time.Until(now.Round(0)))) }
