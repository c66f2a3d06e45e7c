package clock

import "time"

// Stopwatch measures how long something really takes, whatever a [Clock] is set to.
type Stopwatch struct{ started time.Time }

// Start returns a running stopwatch.
func Start() Stopwatch { return Stopwatch{time.Now()} }

// Elapsed is the time since [Start].
func (s Stopwatch) Elapsed() time.Duration { return time.Since(s.started) }

// Deadline is for a connection, whose deadlines go by the system's clock.
func Deadline(in time.Duration) time.Time { return time.Now().Add(in) }
