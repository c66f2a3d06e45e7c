package forward

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"onceover/hooks/store"
)

// webhookID is made only of what a restored backup would have too: an event
// that the backup lacks gets the same id when its sender sends it again.
// Receivers remember these ids, so the recipe must never change.
func webhookID(event store.Event, destinationID string, resend store.Resend) string {
	number := resend.Number
	if resend.KeepsIDs {
		number = 0
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s", event.SourceID, destinationID, number, event.EventID))
	return "msg_" + hex.EncodeToString(sum[:16])
}

// idOf returns the id of a lead forward's request, given any event that goes in it.
func (f *Forwarder) idOf(
	ctx context.Context, destinationID string, lead store.ForwardKey, event store.Event,
) (string, error) {
	if lead.Seq == event.Seq {
		return webhookID(event, destinationID, lead.Resend), nil
	}
	first, err := f.store.EventAt(ctx, lead.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return webhookID(event, destinationID, lead.Resend), nil
	}
	return webhookID(first, destinationID, lead.Resend), err
}
