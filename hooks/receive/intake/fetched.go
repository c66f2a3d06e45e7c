package intake

import (
	"errors"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
)

// ErrNotTheEvent reports a fetched request that does not hold the one event that was asked for.
var ErrNotTheEvent = errors.New("what was fetched is not that event")

// StoreFetched stores an event that came from its sender's API, as the unsigned request that would have brought
// it. The request is signed and then read like any other, so a later copy from the sender is its duplicate.
// If the event has arrived meanwhile, nothing changes. note is shown with the event.
func (c *Committer) StoreFetched(source *source.Source, request preset.Request, eventID, note string) error {
	signed, err := source.Preset.Sign(request, source.Options, source.Secret)
	if err != nil {
		return err
	}
	result, refusal := source.Preset.Receive(signed, source.Settings(request.Now))
	if refusal != nil || len(result.Events) != 1 || result.Events[0].ID != eventID {
		return ErrNotTheEvent
	}
	arrival := arrivalOf(source, signed, result)
	arrival.Fetched, arrival.Window = note, 0
	return c.AcceptAll([]*inbound.Arrival{arrival})[0].Err
}
