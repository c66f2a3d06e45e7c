package intake

import (
	"maps"
	"net/http"
	"strings"
	"time"

	"onceover/hooks/event/preset"
)

// App has a destination answer a stored request. It is the forwarder.
type App interface {
	// Ask returns nil if no answer came within the wait, and false if no destination that answers takes the request.
	Ask(seq int64, q *preset.Question, cookie string, wait time.Duration) (reply *preset.Reply, taken bool)
}

// fallbackHeader says why a sender did not get the app's own answer.
const fallbackHeader = "Onceover-Fallback"

// askApp replaces the usual answer to a request that is stored, and whose source has a destination that answers.
func (h *Handler) askApp(usual Answer, r *http.Request) Answer {
	q, why := usual.question, "this instance cannot reach the app"
	if h.App != nil && len(usual.Deliveries) == 1 {
		var cookie string
		if q.Cookies {
			cookie = strings.Join(r.Header.Values("Cookie"), "; ")
		}
		reply, taken := h.App.Ask(usual.Deliveries[0].Seq, q, cookie, q.Wait-h.Clock.Now().Sub(usual.receivedAt))
		switch {
		case !taken:
			return usual
		case reply != nil:
			return Answer{Reply: *reply}
		}
		why = "the app gave no answer"
	}
	fallback := usual.Reply
	if q.Fallback != nil {
		fallback = *q.Fallback
	}
	header := http.Header{fallbackHeader: {why}}
	maps.Copy(header, fallback.Header)
	fallback.Header = header
	return Answer{Reply: fallback}
}
