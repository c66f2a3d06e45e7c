package preset

import (
	"crypto/sha256"
	"encoding/hex"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func bitbucket() *Preset {
	return &Preset{
		Name: "bitbucket", Title: "Bitbucket Cloud", SecretLabel: "Secret",
		Setup: []string{
			"In the repository, open Repository settings, then Webhooks, and add a webhook with this URL.",
			"Generate a secret there and paste it here.",
			"Choose the triggers that you want.",
		},
		Redelivery: "Bitbucket retries twice at most, so expect gaps. If the webhook's history is on, View requests lists what failed.",
		// The header has the name of GitHub's SHA-1 one, but holds SHA-256.
		verify:  bodySignature{"X-Hub-Signature", "sha256=", sha256.New, hex.DecodeString}.verify,
		read:    single(identifyBitbucket),
		Wording: wording.Bitbucket(),
	}
}

func identifyBitbucket(it item) Event {
	return Event{ID: it.header.Get("X-Request-Uuid"), Type: it.header.Get("X-Event-Key"), HappenedAt: payload.ParseTime(it.header.Get("X-Event-Time"))}
}
