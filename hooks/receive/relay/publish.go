package relay

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// patience is how long a sender is held while the brokers elect a leader.
	// GitHub waits 10 s, and never retries.
	patience = 9 * time.Second
	// longOutage is how long the broker must have been away before that cannot be an election any more.
	longOutage = 15 * time.Second
	// tryTimeout is how long one try waits for its acknowledgement.
	tryTimeout = 2 * time.Second
	retryPause = 100 * time.Millisecond
	// publishLimit bounds all the parts of one request together.
	publishLimit = time.Minute
	// maxPublishing bounds the requests behind a stalled broker; more are answered 503.
	maxPublishing = 4096
	// headerRoom is what a message's headers may take of the broker's limit.
	headerRoom = 512
)

var errBacklog = errors.New("too many requests are waiting for the broker")

// Accept implements intake.Sink. A receipt without Err means that the stream has the arrival.
func (e *Edge) Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt {
	defer e.publishing.Add(-1)
	if e.publishing.Add(1) > maxPublishing {
		return store.Receipt{Err: errBacklog}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishLimit)
	defer cancel()
	err := e.publishArrival(ctx, arrival)
	if err == nil {
		e.failed.Store(nil)
		return store.Receipt{}
	}
	// A stream with no room for this request may have room for the next.
	if !streamFull(err) {
		e.failed.Store(new(e.Clock.Now()))
	}
	e.complain.Do(func() { slog.Error("could not publish an event; answering 503", "error", err) })
	return store.Receipt{Err: err}
}

func (e *Edge) publishArrival(ctx context.Context, arrival *inbound.Arrival) error {
	current := e.link.current.Load()
	if current == nil {
		return errNotConnected
	}
	js := *current
	id := store.RequestID(e.run, e.requests.Add(1))
	slug := ""
	if source := e.Sources.ByID(arrival.SourceID); source != nil {
		slug = source.Slug
	}
	pieces, size := inbound.EncodeMessage(arrival, id, slug)
	message := net.Buffers(pieces)
	buffer := make([]byte, min(size, partSize, max(headerRoom, int(js.Conn().MaxPayload())-headerRoom)))
	last := newMessage(requestsSubject, id)
	if size == len(buffer) {
		last.Data = fill(buffer, &message)
		return e.publish(ctx, last)
	}

	var err error
	parts := (size + len(buffer) - 1) / len(buffer)
	for n := 0; n < parts && err == nil; n++ {
		part := newMessage(partSubject(id, n), id+"."+strconv.Itoa(n))
		part.Data = fill(buffer, &message)
		err = e.publish(ctx, part)
	}
	if err == nil {
		last.Header.Set(partsHeader, strconv.Itoa(parts))
		err = e.publish(ctx, last)
	}
	// After any other failure the stream may have the request, which needs its parts.
	if streamFull(err) {
		dropParts(ctx, js, id)
	}
	return err
}

// newMessage returns a message that the stream keeps once, however often it is sent.
func newMessage(subject, id string) *nats.Msg {
	return &nats.Msg{Subject: subject, Header: nats.Header{jetstream.MsgIDHeader: {id}}}
}

func fill(buffer []byte, from *net.Buffers) []byte {
	n, _ := io.ReadFull(from, buffer) // the last part is short
	return buffer[:n]
}

// publish tries until the stream acknowledges the message. In a long outage it
// tries once, so that senders learn of it without delay.
func (e *Edge) publish(ctx context.Context, message *nats.Msg) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := e.try(ctx, message)
		outage := e.Clock.Now().Sub(*e.answered.Load())
		if err == nil || streamFull(err) || ctx.Err() != nil || outage > longOutage {
			return err
		}
		worker.Sleep(ctx, retryPause, nil)
	}
}

func (e *Edge) try(ctx context.Context, message *nats.Msg) error {
	js, err := e.link.jetStream()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	_, err = js.PublishMsg(ctx, message, jetstream.WithRetryAttempts(0))
	return err
}

// streamFull reads the text because the broker gives every failure to store one code.
func streamFull(err error) bool {
	cause, ok := errors.AsType[*jetstream.APIError](err)
	return ok && strings.Contains(cause.Description, "maximum bytes exceeded")
}
