package forward

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/filter"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// A destination that answers is called while the sender waits, and not through its lane. The call is the first try of
// the event's forward, and what follows from it is as for any other.

// call is one request's way to the app. Every copy of the request waits for the same one.
type call struct {
	seq      int64
	question *preset.Question
	cookie   string
	wait     time.Duration
	watch    clock.Stopwatch

	// known is closed once the next two are set, and done once they are on disk too.
	known, done chan struct{}
	reply       *preset.Reply
	passedOver  bool // no destination that answers takes it
}

// Ask returns the app's answer to a stored request, or nil if there is none within the wait. taken is false if no
// destination that answers takes the request. The call goes on after the wait, so that a retry gets its answer.
func (f *Forwarder) Ask(
	seq int64, q *preset.Question, cookie string, wait time.Duration,
) (_ *preset.Reply, taken bool) {
	if wait <= 0 {
		return nil, true
	}
	f.mu.Lock()
	c := f.calls[seq]
	if c == nil && f.open.Err() == nil {
		c = &call{seq: seq, question: q, cookie: cookie, wait: wait, watch: clock.Start(),
			known: make(chan struct{}), done: make(chan struct{})}
		f.calls[seq] = c
		f.calling.Go(func() { f.run(c) })
	}
	f.mu.Unlock()
	if c == nil {
		return nil, true
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-c.done:
	case <-timer.C:
	}
	select {
	case <-c.known:
		return c.reply, !c.passedOver
	default:
		return nil, true
	}
}

func (f *Forwarder) run(c *call) {
	defer close(c.done)
	ctx, release := memory.Scope(f.open)
	defer release()
	t, err := f.callSafely(ctx, c)
	close(c.known)
	if err != nil && ctx.Err() == nil {
		slog.Warn("could not ask an app for its answer", "error", err)
	}

	f.mu.Lock()
	if t == nil {
		delete(f.calls, c.seq)
	} else {
		// The call is forgotten when its result is on disk, so that nothing sends the request again in between.
		f.results = append(f.results, liveResult(t, c, f.now()))
		t.lane.tries.note(t, f.now())
		if sameTarget(t.to, t.lane.to) {
			t.lane.note(t, f.now())
		}
	}
	f.mu.Unlock()
	if t != nil {
		_ = f.save() // the queue tries again, and reports the failure
	}
	f.queue.Wake()
}

// callSafely keeps a fault in reading one request from ending the process, as a job's loop would.
func (f *Forwarder) callSafely(ctx context.Context, c *call) (t *try, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("asking an app panicked", "cause", cause)
			t, err = nil, errPanicked
		}
	}()
	stored, err := f.store.LiveQuestion(ctx, c.seq)
	if err != nil || stored.Answer.Status != 0 {
		c.reply = replyOf(stored.Answer, c.question)
		return nil, ignoreNotFound(err)
	}
	event, err := f.store.Outgoing(ctx, c.seq, true)
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	t, err = f.answerer(ctx, event)
	c.passedOver = t == nil && err == nil
	if t == nil || !f.takeTurn(t.lane, t.due.ForwardKey) {
		return nil, err
	}
	defer f.change(t.to.Outbox, func(l *lane) { l.calls-- })
	if may, err := f.mayCall(ctx, t, c.question); !may {
		return nil, err
	}
	if err := f.sendLive(ctx, t, c, event); err != nil || ctx.Err() != nil && t.got.Status == 0 {
		return nil, err
	}
	// Where the fallback is an error too, the app's own says more.
	if isAnswer(*t.got) || t.got.Status >= http.StatusBadRequest && !c.question.FallbackIsFinal() {
		c.reply = replyOf(t.got.Whole, c.question)
	}
	return t, nil
}

// answerer returns a try at the oldest destination that answers and takes an event, or nil.
func (f *Forwarder) answerer(ctx context.Context, event store.Outgoing) (*try, error) {
	var candidates []*try
	f.mu.Lock()
	for _, l := range f.lanes {
		subject := store.Unrouted{SourceID: event.SourceID, Type: event.Type, Checked: event.Body.Checked}
		if l.to.Answers && verdict(l.to, subject) == filter.Forward {
			candidates = append(candidates, &try{lane: l, to: l.to, started: f.now(), first: event.Event,
				due: store.DueForward{Seq: event.Seq, Outbox: l.to.Outbox}})
		}
	}
	f.mu.Unlock()
	for _, t := range candidates {
		if t.to.When == "" {
			return t, nil
		}
		if passes, err := f.sender.Passes(ctx, t.to, event); err != nil {
			return nil, err
		} else if passes {
			return t, nil
		}
	}
	return nil, nil
}

// takeTurn bounds what a hanging app can hold, and leaves alone a forward that the lane has taken.
func (f *Forwarder) takeTurn(l *lane, forward store.ForwardKey) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l.stopped() || l.held[forward] || l.calls >= MaxConcurrency {
		return false
	}
	l.calls++
	return true
}

// mayCall reports whether the app has not been called, or failed and the sender was told to try again.
func (f *Forwarder) mayCall(ctx context.Context, t *try, q *preset.Question) (bool, error) {
	row, err := f.store.Forward(ctx, t.due.ForwardKey)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	isNew := row.State == store.ForwardPending && row.Tries == 0
	return err == nil && (isNew || row.State == store.ForwardStale && !q.FallbackIsFinal()), err
}

func (f *Forwarder) sendLive(ctx context.Context, t *try, c *call, event store.Outgoing) error {
	r, err := f.sender.Compose(ctx, t.to, webhookID(event.Event, t.to.ID, store.Resend{}), []store.Outgoing{event})
	if err != nil {
		return err
	}
	r.Live = true
	r.Header.Del("Accept-Encoding") // a retry need not take the same ones
	if c.cookie != "" {
		r.Header.Set("Cookie", c.cookie)
	}
	got, err := f.sender.Send(ctx, r)
	if got.Redirect != 0 && got.Whole.Status != 0 {
		got.Outcome, got.Redirect, got.Text = kind.Delivered, 0, "Answered with a redirect, for the sender to follow."
	}
	t.got, t.sent = &got, r.Sent
	return err
}

// notHandled are the client errors with which an app says that it has not looked at the request.
var notHandled = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusRequestTimeout, http.StatusGone, http.StatusTooManyRequests}

// isAnswer reports whether the app has dealt with the request, if only by turning it down.
func isAnswer(got kind.Result) bool {
	status := got.Whole.Status
	return status != 0 && got.Outcome == kind.Delivered || status/100 == 4 && !slices.Contains(notHandled, status)
}

// liveResult says what a call means for its forward.
func liveResult(t *try, c *call, now time.Time) store.ForwardResult {
	result := resultOf(t, now)
	result.Live = &store.AppAnswer{}
	if isAnswer(*t.got) {
		*result.Live = store.AppAnswer(*replyOf(t.got.Whole, c.question))
	}
	switch {
	case result.State == store.ForwardDelivered:
	case c.question.Fresh == 0:
		result.State, result.Failures = store.ForwardStale, 0
	case isAnswer(*t.got):
		result.State = store.ForwardFailed
	}
	if c.reply != nil && c.watch.Elapsed() > c.wait {
		result.Try.Answer.Text += " That was too late for the sender, which got the fallback."
	}
	return result
}

// passedOn are the headers of an app's answer that some sender needs.
var passedOn = []string{"Content-Type", "Content-Encoding", "Location", "Retry-After", "Stripe-Version"}

// replyOf is an app's answer as its sender gets it, or nil for none. It comes from the pages' own origin, so a
// browser must run nothing in it, and no cookie of the pages' is set.
func replyOf(answer store.AppAnswer, q *preset.Question) *preset.Reply {
	if answer.Status == 0 {
		return nil
	}
	header := http.Header{"Content-Type": nil, "Content-Security-Policy": {"sandbox"}}
	for _, name := range passedOn {
		if values := answer.Header[name]; values != nil {
			header[name] = values
		}
	}
	for _, line := range answer.Header["Set-Cookie"] {
		cookie, err := http.ParseSetCookie(line)
		if q.Cookies && err == nil && !strings.Contains(strings.ToLower(cookie.Name), "onceover") {
			cookie.Domain, cookie.Path = "", "/" // those were for the app's own address
			header.Add("Set-Cookie", cookie.String())
		}
	}
	return &preset.Reply{Status: answer.Status, Header: header, Body: answer.Body}
}
