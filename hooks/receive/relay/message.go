package relay

import (
	"errors"
	"fmt"

	"onceover/hooks/event/inbound"
)

// version is that of the sources and the refusals in the broker too.
const version = inbound.MessageVersion

// The reasons for which a message becomes a dead letter.
const (
	reasonUnreadable = "The message is damaged, or no edge wrote it."
	reasonIncomplete = "Some of the message is missing from the broker. Ask the sender to send the request again."
	reasonNewer      = "A newer edge wrote the message, in format %d. Upgrade the main node, then try again."
	reasonSourceGone = "Its source %q no longer exists. Add a source with that name in its URL, then try again."
	reasonRejected   = "The database refused it: %s"
)

// decode reads a message, or gives the reason why it cannot.
func decode(data []byte) (arrival *inbound.Arrival, slug, reason string) {
	arrival, slug, err := inbound.DecodeMessage(data)
	newer, isNewer := errors.AsType[inbound.NewerFormatError](err)
	switch {
	case isNewer:
		reason = fmt.Sprintf(reasonNewer, int(newer))
	case errors.Is(err, inbound.ErrIncomplete):
		reason = reasonIncomplete
	case err != nil:
		reason = reasonUnreadable
	}
	return arrival, slug, reason
}
