package clock

import "time"

// Earliest returns the first of some due times. The zero time means "never", and is returned only if all are zero.
func Earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}
