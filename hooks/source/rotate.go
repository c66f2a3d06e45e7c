package source

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Rotation is what giving a source a secret does to its earlier ones. A source accepts two at most.
type Rotation struct {
	Same bool // the secret was the source's already
	// Kept is the earlier secret that is still accepted, until Until or, if that is zero, until it is retired.
	Kept  AcceptedSecret
	Until time.Time
	// Dropped is the most recently used of those that are no longer accepted.
	Dropped AcceptedSecret
}

// AcceptedSecret is one of a source's secrets. The zero value is none.
type AcceptedSecret struct {
	value    string
	LastUsed time.Time
}

// Exists reports whether it is a secret.
func (a AcceptedSecret) Exists() bool { return a.value != "" }

// ErrSecretInUse refuses a rotation that would drop a secret which the sender has used, unless that was agreed to.
var ErrSecretInUse = errors.New("the sender has used a secret that would no longer be accepted")

// NewSecret is what an admin asks of a rotation.
type NewSecret struct {
	Secret string
	// Overlap is how long one earlier secret is still accepted: the one that was used last.
	Overlap   time.Duration
	DropInUse bool
}

// RotateSecret gives a source a secret. With [ErrSecretInUse] it returns what it would have done. For bad input,
// [record.Problem] names the field "secret" or "overlap".
func RotateSecret(
	ctx context.Context, app core.App, s *store.Store, source *Source, asked NewSecret,
) (Rotation, error) {
	asked.Secret = strings.TrimSpace(asked.Secret)
	switch {
	case asked.Secret == "":
		return Rotation{}, record.Invalid("secret", "Paste the new secret.")
	case asked.Overlap < 0:
		return Rotation{}, record.Invalid("overlap", "Choose how long the old secret is still accepted.")
	}
	totals, err := s.Totals(ctx)
	if err != nil {
		return Rotation{}, err
	}
	rotation := planRotation(source.Source, totals.Of(source.ID), asked, s.Clock.Now())
	if !rotation.Dropped.LastUsed.IsZero() && !asked.DropInUse {
		return rotation, ErrSecretInUse
	}
	return rotation, update(ctx, app, source.ID, func(source *core.Record) {
		source.Set("secret", asked.Secret)
		source.Set("previous_secret", rotation.Kept.value)
		source.Set("previous_secret_expires_at", rotation.Until)
	})
}

// RetireSecret stops a source from accepting its old secret.
func RetireSecret(ctx context.Context, app core.App, id string) error {
	return update(ctx, app, id, func(source *core.Record) {
		source.Set("previous_secret", "")
		source.Set("previous_secret_expires_at", "")
	})
}

func planRotation(source store.Source, use store.Totals, asked NewSecret, now time.Time) Rotation {
	var earlier []AcceptedSecret
	if source.Rotating(now) {
		earlier = append(earlier, AcceptedSecret{source.PreviousSecret, use.PreviousSecretUsed})
	}
	earlier = append(earlier, AcceptedSecret{source.Secret, use.SecretUsed})
	earlier = slices.DeleteFunc(earlier, func(a AcceptedSecret) bool { return a.value == "" || a.value == asked.Secret })
	// Of two that were never used the older is kept, since the newer is most likely being corrected.
	slices.SortStableFunc(earlier, func(a, b AcceptedSecret) int { return b.LastUsed.Compare(a.LastUsed) })

	rotation := Rotation{Same: asked.Secret == source.Secret}
	if len(earlier) > 0 && asked.Overlap > 0 {
		rotation.Kept, earlier = earlier[0], earlier[1:]
		rotation.Until = now.Add(asked.Overlap)
		longer := source.PreviousSecretExpires.IsZero() || source.PreviousSecretExpires.After(rotation.Until)
		if rotation.Kept.value == source.PreviousSecret && !rotation.Same && longer {
			rotation.Until = source.PreviousSecretExpires // a correction does not cut an overlap short
		}
	}
	if len(earlier) > 0 {
		rotation.Dropped = earlier[0]
	}
	return rotation
}
