package source_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"onceover/hooks/source"
)

func TestARotationDropsNoSecretInUseUnasked(t *testing.T) {
	in := newInbox(t)
	id := in.mustSave("", fields{"slug": "shop", "preset": "generic"})
	rotate := func(secret string, overlap time.Duration) (source.Rotation, error) {
		return source.RotateSecret(t.Context(), in.App, in.Store, in.Source(id), secret, overlap)
	}
	accepts := func(want string) {
		t.Helper()
		if got := strings.Join(in.Source(id).Settings(in.Clock.Now()).Secrets, " "); got != want {
			t.Fatalf("accepts %q, want %q", got, want)
		}
	}
	expect := func(secret string, overlap time.Duration, want source.Rotation, accepted string) {
		t.Helper()
		if got, err := rotate(secret, overlap); got != want || err != nil {
			t.Fatalf("got rotation %d, want %d: %v", got, want, err)
		}
		accepts(accepted)
	}

	expect(" typo\n", time.Hour, source.FirstSecret, "typo")
	expect("a", 0, source.Replaced, "a")
	expect("a", time.Hour, source.SecretUnchanged, "a")
	in.deliver(id, false)
	expect("typo", time.Hour, source.Overlapping, "typo a")
	expect("b", time.Hour, source.Corrected, "b a")
	in.deliver(id, false)
	expect("c", time.Hour, source.OldestDropped, "c b")
	in.deliver(id, false)
	in.Clock.Advance(time.Second)
	in.deliver(id, true)
	if _, err := rotate("d", time.Hour); !errors.Is(err, source.ErrBothSecretsInUse) {
		t.Fatalf("a third secret gave %v", err)
	}
	expect("c", 2*time.Hour, source.OverlapChanged, "c b")
	expect("c", 0, source.OldRetiredInUse, "c")
	expect("d", 0, source.ReplacedInUse, "d")

	expect("e", time.Hour, source.Overlapping, "e d")
	expect("e", 0, source.OldRetired, "e")
	expect("f", time.Hour, source.Overlapping, "f e")
	in.Must(source.RetireSecret(t.Context(), in.App, id))
	accepts("f")
	expect("g", time.Hour, source.Overlapping, "g f")
	in.Clock.Advance(time.Hour)
	accepts("g")

	_, blank := rotate(" ", 0)
	_, negative := rotate("h", -1)
	if refusedField(blank) != "secret" || refusedField(negative) != "overlap" {
		t.Errorf("got %v and %v", blank, negative)
	}
	accepts("g")
}
