package preset

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/inbound"
)

// Question says how a kind of request is answered by the app itself. Questions are shared: treat them as read-only.
type Question struct {
	// Name is a plural, such as "slash commands".
	Name string
	// Wait is how long the app has. It is a little under the sender's deadline.
	Wait time.Duration
	// Fallback is for when the app is slow or down, and never approves of anything. Nil is the preset's usual answer.
	Fallback *Reply
	// Fresh is for how long an unanswered request is still worth forwarding. It may be [Forever].
	Fresh time.Duration
	// Optional means that the sender does well enough without the app's answer.
	Optional bool
	// Cookies means that the sender keeps the app's cookies from one request to the next.
	Cookies bool

	types []string
	when  condition
	// neverRepeated means that the sender gives no id and never retries, so an equal request is another question.
	neverRepeated bool
}

var (
	// notNow makes a sender try again, or fall back on its own.
	notNow = func() *Reply {
		r := newReply(http.StatusServiceUnavailable, plainText, "The app did not answer.\n")
		r.Header.Set("Retry-After", "1")
		return r
	}()

	// anyEvent is for a known sender's other requests. Slack, the least patient, waits three seconds.
	anyEvent = &Question{Name: "other events", Wait: 2500 * time.Millisecond, Fresh: Forever, Optional: true}
	// anyRequest is for a sender that we know nothing about, which may take a 200 for a yes.
	anyRequest = &Question{Name: "requests", Wait: 9 * time.Second, Fallback: notNow, Optional: true}
)

// Questions returns the kinds of request that the preset tells apart. The last is for all others.
func (p *Preset) Questions() []*Question {
	return append(slices.Clone(p.questions), p.otherQuestion())
}

func (p *Preset) otherQuestion() *Question {
	if p.Group == General {
		return anyRequest
	}
	return anyEvent
}

func (p *Preset) questionOf(r Request, eventType string) *Question {
	for _, q := range p.questions {
		if slices.Contains(q.types, eventType) && q.when.holds(r.fields(q.when.field)) {
			return q
		}
	}
	return p.otherQuestion()
}

// Stored is what an event keeps of the question, or nil if nothing need be. live says that an app will be asked.
func (q *Question) Stored(live bool) *inbound.Question {
	if q.Optional && !live {
		return nil
	}
	if q.Fresh == Forever {
		return &inbound.Question{Name: q.Name, Live: live, NeverStale: true}
	}
	return &inbound.Question{Name: q.Name, Live: live, Fresh: q.Fresh}
}

// FallbackIsFinal reports whether the sender takes the fallback for an answer, and so does not ask again.
func (q *Question) FallbackIsFinal() bool {
	return q.Fallback == nil || q.Fallback.Status < http.StatusBadRequest
}

func jsonFallback(body string) *Reply { return newReply(http.StatusOK, "application/json", body) }

// FallbackInWords follows "the sender gets".
func (q *Question) FallbackInWords() string {
	switch {
	case q.Fallback == nil:
		return "the usual answer"
	case !q.FallbackIsFinal():
		return "a 503"
	case strings.Contains(string(q.Fallback.Body), "[]"):
		return "an empty list"
	}
	return "a private apology to show"
}

// LaterInWords follows "the request is".
func (q *Question) LaterInWords() string {
	switch q.Fresh {
	case Forever:
		return "forwarded later"
	case 0:
		return "not forwarded later"
	}
	return fmt.Sprintf("forwarded for %g more minutes", q.Fresh.Minutes())
}
