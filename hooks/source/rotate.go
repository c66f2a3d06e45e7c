package source

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Rotation is what giving a source a secret did to its earlier ones. A source accepts two at most.
type Rotation int

// The rotations. From SecretUnchanged on, the secret was the source's already.
const (
	FirstSecret     Rotation = iota // there was none
	Replaced                        // no earlier secret is accepted, and the sender had used none
	ReplacedInUse                   // the secret that the sender uses is refused from now on
	Overlapping                     // the secret that it replaces is still accepted
	Corrected                       // it replaces one that was never used, and the old one is still accepted
	OldestDropped                   // as Overlapping, and the unused one before that is no longer accepted
	SecretUnchanged                 // nothing changed
	OverlapChanged                  // the old secret has a new expiry
	OldRetired                      // the old secret is no longer accepted
	OldRetiredInUse                 // as OldRetired, and the sender was using it
)

// ErrBothSecretsInUse refuses a third secret, which would push out one that the sender uses.
var ErrBothSecretsInUse = errors.New("the sender has used both the present secret and the old one")

// RotateSecret gives a source a secret, and accepts the old one for the overlap. Only an overlap of 0 drops a
// secret that the sender uses. For bad input, [record.Problem] names the field "secret" or "overlap".
func RotateSecret(
	ctx context.Context, app core.App, s *store.Store, source *Source, secret string, overlap time.Duration,
) (Rotation, error) {
	secret = strings.TrimSpace(secret)
	switch {
	case secret == "":
		return 0, record.Invalid("secret", "Paste the new secret.")
	case overlap < 0:
		return 0, record.Invalid("overlap", "Choose how long the old secret is still accepted.")
	}
	totals, err := s.Totals(ctx)
	if err != nil {
		return 0, err
	}
	plan, err := planRotation(source.Source, totals.Of(source.ID), secret, overlap, s.Clock.Now())
	if err != nil {
		return 0, err
	}
	return plan.rotation, update(ctx, app, source.ID, func(source *core.Record) {
		source.Set("secret", secret)
		source.Set("previous_secret", plan.previous)
		source.Set("previous_secret_expires_at", plan.until)
	})
}

// RetireSecret stops a source from accepting its old secret.
func RetireSecret(ctx context.Context, app core.App, id string) error {
	return update(ctx, app, id, func(source *core.Record) {
		source.Set("previous_secret", "")
		source.Set("previous_secret_expires_at", "")
	})
}

type rotationPlan struct {
	rotation Rotation
	previous string    // the secret that is accepted beside the new one, if any
	until    time.Time // for how long; zero is until it is retired
}

func planRotation(
	source store.Source, use store.Totals, secret string, overlap time.Duration, now time.Time,
) (rotationPlan, error) {
	rotating := source.Rotating(now)
	until := now.Add(overlap)
	same := secret == source.Secret
	presentUsed := !use.SecretUsed.IsZero()
	oldUsed := rotating && !use.PreviousSecretUsed.IsZero()
	switch {
	case source.Secret == "":
		return rotationPlan{rotation: FirstSecret}, nil
	case same && !rotating:
		return rotationPlan{rotation: SecretUnchanged}, nil
	case same && overlap == 0 && use.PreviousSecretUsed.After(use.SecretUsed):
		return rotationPlan{rotation: OldRetiredInUse}, nil
	case same && overlap == 0:
		return rotationPlan{rotation: OldRetired}, nil
	case same:
		return rotationPlan{OverlapChanged, source.PreviousSecret, until}, nil
	case overlap == 0 && (presentUsed || oldUsed):
		return rotationPlan{rotation: ReplacedInUse}, nil
	case overlap == 0:
		return rotationPlan{rotation: Replaced}, nil
	case !rotating || secret == source.PreviousSecret:
		return rotationPlan{Overlapping, source.Secret, until}, nil
	case !presentUsed:
		if source.PreviousSecretExpires.IsZero() || source.PreviousSecretExpires.After(until) {
			until = source.PreviousSecretExpires
		}
		return rotationPlan{Corrected, source.PreviousSecret, until}, nil
	case !oldUsed:
		return rotationPlan{OldestDropped, source.Secret, until}, nil
	}
	return rotationPlan{}, ErrBothSecretsInUse
}
