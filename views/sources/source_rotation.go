package sources

import (
	"time"

	"onceover/hooks/source"
	"onceover/views"
)

// WouldDrop asks before a secret is dropped that the sender used so long ago.
func WouldDrop(ago time.Duration) string {
	return "Nothing is saved yet. This would drop a secret that the sender last used " + views.Span(ago) +
		" ago, and requests with it would be refused. Tick the box below to do that, and save again."
}

// Rotated says what pasting a secret did.
func Rotated(r source.Rotation) (views.Tone, string) {
	tone, text := views.Good, "The secret is saved."
	if r.Same {
		text = "That is the source’s secret already."
	}
	switch {
	case r.Kept.Exists() && r.Kept.LastUsed.IsZero():
		text += " The old one is still accepted for now."
	case r.Kept.Exists():
		text += " The old one, which the sender has been using, is still accepted for now."
	}
	switch {
	case !r.Dropped.LastUsed.IsZero():
		return views.Warn, text + " One that the sender has used is refused from now on."
	case r.Dropped.Exists():
		text += " One that the sender never used is no longer accepted."
	case r.Same && !r.Kept.Exists():
		return views.Plain, text + " Nothing has changed."
	}
	return tone, text
}
