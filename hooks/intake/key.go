package intake

import (
	"log/slog"
	"net/http"

	"onceover/hooks/preset"
)

// saveKey makes a sender's key durable before the sender is told that it was taken.
func (h *Handler) saveKey(source *Source, key string) *preset.Refusal {
	if h.SaveKey == nil {
		return &preset.Refusal{Status: http.StatusServiceUnavailable, Kind: preset.KindUnavailable,
			Message: "An edge cannot save the sender's key. Route this URL to the main node until the webhook is set up."}
	}
	if err := h.SaveKey(source.ID, key); err != nil {
		slog.Warn("could not save a sender's key", "source", source.Slug, "error", err)
		return unavailable("The key could not be saved just now.")
	}
	return nil
}
