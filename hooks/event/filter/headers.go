package filter

import (
	"slices"

	"onceover/hooks/event/inbound"
)

// IDHeader carries a forward's stable id in the original format.
const IDHeader = "Onceover-Id"

// Reserved reports whether a header, in canonical form, is one that a destination cannot set.
func Reserved(name string) bool {
	ours := []string{IDHeader, "Idempotency-Key", "Webhook-Id", "Webhook-Signature", "Webhook-Timestamp"}
	return inbound.IsOfTheConnection(name) && name != "Host" || slices.Contains(ours, name)
}
