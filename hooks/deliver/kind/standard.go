package kind

import (
	"context"
	"errors"
	"net/http"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// Standard sends the event as JSON, signed as Standard Webhooks says.
var Standard = register(Kind{
	Name: "standard", order: 10,
	Label: "The event, as JSON", Icon: IconCode,
	SecretHint: "Leave it empty, and Onceover makes one and shows it once.",
	OwnMessage: true,
	check:      checkURL, compose: composeStandard, send: sendHTTP,
})

func composeStandard(ctx context.Context, s *Sender, r *Request, events []store.Outgoing) (err error) {
	message := NewMessage(s.Address, events[0], true)
	r.Header = http.Header{"Content-Type": {"application/json"}}
	if r.to.Body != "" {
		if r.Body, err = s.JQ.JSON(ctx, r.to.Body, message, jq.TimeFor(message)); err != nil {
			return jqError("The reshaping failed on this event.", err)
		}
		r.keep(r.Body, "")
		return r.signAsOnceover(s.Store.Clock.Now())
	}
	if message.Size() > memory.Large {
		r.writeBody = message.write
	} else {
		r.Body = message.Bytes()
	}
	r.keep(message.beforePayload(), store.RestPayload)
	return r.signAsOnceover(s.Store.Clock.Now())
}

// Passes runs a destination's filter on an event. A failure of the filter is [Unsendable].
func (s *Sender) Passes(ctx context.Context, to store.Destination, event store.Outgoing) (bool, error) {
	message := NewMessage(s.Address, event, true)
	passes, _, err := s.JQ.True(ctx, to.When, message, jq.TimeFor(message))
	return passes, jqError("The filter failed on this event.", err)
}

func jqError(what string, err error) error {
	if errors.As(err, new(jq.Failure)) {
		return Unsendable{what, err}
	}
	return err
}
