package store

import (
	"fmt"
	"time"
)

// A clock that was ahead leaves due times in the future. Nothing repairs them. They are bounded where they are
// read, by the one rule in this file: a wait that begins in the future is over.

// clockSlack is how far ahead a stored time may be from ordinary drift, or from a write that came after now was read.
const clockSlack = 5 * time.Second

// IsAhead reports whether a time that should be past was stored while the clock was ahead.
func IsAhead(t, now time.Time) bool { return t.After(now.Add(clockSlack)) }

// NotAhead returns a time that should be past, or now if [IsAhead] holds for it.
func NotAhead(t, now time.Time) time.Time {
	if IsAhead(t, now) {
		return now
	}
	return t
}

// aheadSQL is [IsAhead] for two SQL expressions in milliseconds.
func aheadSQL(t, now string) string {
	return fmt.Sprintf(`%s > %s + %d`, t, now, clockSlack.Milliseconds())
}

// wait is a table's wait as two SQL expressions: when it ends, and when it began or a time before that.
type wait struct{ due, began string }

// isOver is the SQL condition that the wait has ended by now.
func (w wait) isOver(now string) string {
	return `(` + w.due + ` <= ` + now + ` OR ` + aheadSQL(w.began, now) + `)`
}

// furthest is how many of a long queue's last rows [wait.begunAhead] looks at.
const furthest = 128

// begunAhead is a FROM clause for the rows of a long queue whose waits begin in the future. No index has those, so
// it looks among the rows that are due last, where a wrong clock puts them. Any that it misses lie before waits that
// were rightly set, and so end no later than the queue's longest. rows is a FROM clause and its conditions.
func (w wait) begunAhead(rows, now string) string {
	return fmt.Sprintf(`(SELECT * FROM (SELECT * FROM %s AND %s > %s ORDER BY %[2]s DESC LIMIT %[4]d) AS few WHERE %s)`,
		rows, w.due, now, furthest, aheadSQL(w.began, now))
}

// latestSQL is the new value of a column that holds the latest time of something. One that lies ahead is dropped.
func latestSQL(column, t, now string) string {
	return fmt.Sprintf(`%[1]s = max(iif(%[2]s, 0, %[1]s), %[3]s)`, column, aheadSQL(column, now), t)
}
