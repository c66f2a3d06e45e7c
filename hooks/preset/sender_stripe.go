package preset

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/wording"
)

func stripe() *Preset {
	return &Preset{
		Name: "stripe", Title: "Stripe", SecretLabel: "Signing secret",
		Setup: []string{
			"In the Stripe Dashboard, open Developers, then Webhooks, and add a destination with this URL.",
			"Choose the events that you want.",
			"Reveal the signing secret, which starts with whsec_, and paste it here. Test mode has its own.",
		},
		Redelivery: "Stripe retries for 3 days, or for a few hours in a sandbox. After that, resend each event from the Dashboard within 15 days, or with the Stripe CLI within 30.",
		// The key is the whole whsec_ text, not decoded as in Standard Webhooks.
		verify:      timedSignature{header: "Stripe-Signature", separator: ",", timeKey: "t", macKey: "v1", joiner: "."}.verify,
		read:        single(identifyStripe),
		checkSecret: checkStripeSecret,
		retryFields: []string{"pending_webhooks"},
		Wording:     wording.Stripe(),
	}
}

func identifyStripe(it item) Event {
	event := Event{
		ID: idText(it.body.Get("id")), Type: it.body.Text("type"),
		HappenedAt: it.body.Time("created"), Test: it.body.Get("livemode").Type == gjson.False,
	}
	// Here a number is always Unix seconds, however small.
	if seconds, err := strconv.ParseUint(it.body.Text("created"), 10, 32); err == nil && seconds > 0 {
		event.HappenedAt = time.Unix(int64(seconds), 0).UTC()
	}
	return event
}

func checkStripeSecret(secret string) error {
	for _, prefix := range [...]string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "pk_live_", "pk_test_"} {
		if strings.HasPrefix(secret, prefix) {
			return errors.New("this is a Stripe API key; paste the webhook's signing secret, which starts with whsec_")
		}
	}
	return checkOneLine(secret)
}
