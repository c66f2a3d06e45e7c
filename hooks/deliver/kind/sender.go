package kind

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/memory"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Sender composes and sends requests of every kind. It is safe for concurrent use.
type Sender struct {
	Store  *store.Store
	HTTP   *httpclient.Apps
	Mailer *chat.Mailer
	// Timeout bounds one try, unless its destination has its own. One over HTTP also gets a second for each MiB.
	Timeout time.Duration

	// The rest is needed only for events.
	Source  source.Lookup
	Address string // of the pages, for links
	JQ      *jq.Runner
}

// Compose makes the request for an event or, for a kind that is AsSender, for some items of one batch.
// An [Unsendable] error means that no retry will help.
func (s *Sender) Compose(
	ctx context.Context, to store.Destination, id string, events []store.Outgoing,
) (*Request, error) {
	k := Of(to.Format)
	if len(events) > 1 && !k.AsSender {
		return nil, Unsendable{notMade, errors.New("this batch was to go in the original format; skip it, and forward its events from the feed")}
	}
	if k.IsChat() {
		return s.composeMessage(to, id, s.summaryOf(events[0]))
	}
	r, err := newRequest(to, id)
	if err != nil {
		return nil, err
	}
	return r, k.compose(ctx, s, r, events)
}

func (s *Sender) composeMessage(to store.Destination, id string, message chat.Message) (*Request, error) {
	r, err := newRequest(to, id)
	if err != nil {
		return nil, err
	}
	post := r.kind.Write(message)
	r.message = message
	r.Header = post.Header
	r.Body = post.Body
	r.keep(post.Body, "")
	if r.kind.ByMail {
		r.Sent.Head = "To: " + to.ShortURL() + "\n" + r.shownHeaders()
		return r, nil
	}
	return r, r.signAsOnceover(s.Store.Clock.Now())
}

func (s *Sender) summaryOf(event store.Outgoing) chat.Message {
	title := event.SourceSlug
	if event.Type != "" {
		title += " · " + event.Type
	}
	if event.ByModel() {
		title = store.ModelLabel + " · " + title
	}
	return chat.Message{Title: title, Text: event.Summary, Link: link(s.Address, event), Test: event.Test}
}

func newRequest(to store.Destination, id string) (*Request, error) {
	address, err := url.Parse(to.URL)
	if err != nil {
		return nil, Unsendable{notMade, errors.New("the URL is not valid")}
	}
	seen := httpclient.WithHost(address, to.Headers["Host"])
	return &Request{Method: http.MethodPost, URL: seen, dialled: address, id: id, to: to, kind: Of(to.Format)}, nil
}

func (s *Sender) timeoutFor(to store.Destination) time.Duration { return cmp.Or(to.Timeout, s.Timeout) }

// Send makes one try. It first moves a large body to a file and gives back ctx's share of the memory budget, so
// that a destination which hangs holds up no other. An error means that nothing was tried.
func (s *Sender) Send(ctx context.Context, r *Request) (result Result, err error) {
	if r.writeBody != nil {
		r.spooled, err = memory.SpoolFrom(s.Store.Dir(), r.writeBody)
	} else {
		r.spooled, err = memory.Spool(s.Store.Dir(), r.Body)
	}
	if err != nil {
		return result, err
	}
	defer r.spooled.Close()
	r.Body = nil
	r.writeBody = nil
	memory.Release(ctx)

	watch := clock.Start()
	result = r.kind.send(ctx, s, r)
	result.Took = watch.Elapsed()
	return result, nil
}

// SendMessage makes one try with a message of our own, such as an alert. The destination's kind must be a chat.
// Give every try the same id, by which a mailbox drops a repeat.
func (s *Sender) SendMessage(
	ctx context.Context, to store.Destination, id string, message chat.Message,
) (Result, error) {
	r, err := s.composeMessage(to, id, message)
	if err != nil {
		return Result{}, err
	}
	return s.Send(ctx, r)
}
