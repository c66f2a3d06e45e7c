package forward_test

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/store"
)

func TestAWaitThatWasSetWhileTheClockWasAheadIsOver(t *testing.T) {
	for _, ahead := range []time.Duration{time.Hour, 365 * 24 * time.Hour} {
		for _, inOrder := range []bool{false, true} {
			t.Run(fmt.Sprint(ahead, inOrder), func(t *testing.T) {
				f := newFixture(t)
				_, receiver := f.add(fields{"in_order": inOrder})
				receiver.Answer(broken)
				tried := f.event("tried")
				f.after(ahead)
				f.db.Clock.Set(f.now())
				untried := f.event("untried")
				f.route()
				f.db.Clock.Set(time.Now()) // which signs the requests

				f.after(-ahead)
				f.restart()
				f.after(0)
				equal(t, "its tries: one more, and then it waits again", 2, f.only(tried).Tries)
				receiver.Answer(accept)
				f.after(10 * time.Second)
				equal(t, "the retry", store.ForwardDelivered, f.only(tried).State)
				equal(t, "the one that had no try", store.ForwardDelivered, f.only(untried).State)
			})
		}
	}
}
