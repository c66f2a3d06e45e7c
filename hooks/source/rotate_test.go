package source_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/source"
)

func TestARotationDropsNoSecretInUseUnasked(t *testing.T) {
	in := newInbox(t)
	id := in.mustSave("", fields{"slug": "shop", "preset": "generic"})
	rotate := func(asked source.NewSecret) error {
		_, err := source.RotateSecret(t.Context(), in.App, in.Store, in.Source(id), asked)
		return err
	}
	accepted := func() []string { return in.Source(id).Settings(in.Clock.Now()).Secrets }
	accepts := func(want string) {
		t.Helper()
		if got := strings.Join(accepted(), " "); got != want {
			t.Fatalf("accepts %q, want %q", got, want)
		}
	}
	expect := func(secret string, overlap time.Duration, want string) {
		t.Helper()
		in.Must(rotate(source.NewSecret{Secret: secret, Overlap: overlap}))
		accepts(want)
	}

	expect(" typo\n", time.Hour, "typo")
	expect("old", 0, "old")
	in.deliver(id, false)
	expect("typo", time.Hour, "typo old")
	expect("old", time.Hour, "old typo")
	expect("new", time.Hour, "new old")
	in.Must(source.RetireSecret(t.Context(), in.App, id))
	accepts("new")
	expect("next", time.Hour, "next new")
	in.Clock.Advance(time.Hour)
	accepts("next")
	blank, negative := rotate(source.NewSecret{Secret: " "}), rotate(source.NewSecret{Secret: "h", Overlap: -1})
	if refusedField(blank) != "secret" || refusedField(negative) != "overlap" {
		t.Errorf("got %v and %v", blank, negative)
	}

	random, used := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 300 {
		in.Clock.Advance(time.Second)
		before := accepted()
		if random.IntN(3) == 0 {
			which := random.IntN(len(before))
			in.deliver(id, which == 1)
			used[before[which]] = true
			continue
		}
		asked := source.NewSecret{Secret: string(rune('a' + random.IntN(4))), Overlap: time.Duration(random.IntN(3)) * time.Hour}
		err := rotate(asked)
		wasAsked := errors.Is(err, source.ErrSecretInUse)
		if asked.DropInUse = wasAsked; wasAsked {
			accepts(strings.Join(before, " "))
			err = rotate(asked)
		}
		in.Must(err)
		after := accepted()
		dropped := slices.DeleteFunc(before, func(secret string) bool { return slices.Contains(after, secret) })
		if lostUsed := slices.ContainsFunc(dropped, func(secret string) bool { return used[secret] }); lostUsed != wasAsked || after[0] != asked.Secret {
			t.Fatalf("%+v dropped %v and accepts %v; asked first: %t", asked, dropped, after, wasAsked)
		}
		for _, secret := range dropped {
			delete(used, secret)
		}
	}
}
