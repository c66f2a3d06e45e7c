package sources

import (
	"onceover/hooks/source"
	"onceover/views"
)

// BothSecretsInUse says why a third secret was refused.
const BothSecretsInUse = "Nothing was changed. The sender has used both the present secret and the old one, and a third would push one out. " +
	"Stop accepting the old one first."

// Rotated says what pasting a secret did.
func Rotated(rotation source.Rotation) (views.Tone, string) {
	switch rotation {
	case source.Replaced:
		return views.Good, "The secret is saved. No earlier one is accepted."
	case source.ReplacedInUse:
		return views.Warn, "The secret is saved. The one that the sender has been using is refused from now on."
	case source.Overlapping:
		return views.Good, "The secret is saved. The old one is still accepted for now."
	case source.Corrected:
		return views.Good, "The secret is saved. It replaces the one pasted last, which the sender never used. The old secret is still accepted."
	case source.OldestDropped:
		return views.Good, "The secret is saved. The one in use is still accepted for now. The one before that, unused since the last rotation, no longer is."
	case source.SecretUnchanged:
		return views.Plain, "That is the source’s secret already, so nothing has changed."
	case source.OverlapChanged:
		return views.Good, "That is the source’s secret already. The old one is accepted for the time that you chose."
	case source.OldRetired:
		return views.Good, "That is the source’s secret already. The old one is no longer accepted."
	case source.OldRetiredInUse:
		return views.Warn, "That is the source’s secret already. The old one, which the sender has been using, is refused from now on."
	}
	return views.Good, "The secret is saved."
}
