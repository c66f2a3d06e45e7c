package preset

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "stripe", Title: "Stripe", SecretLabel: "Signing secret",
		Group: Payments, About: "Payments",
		Setup: []string{
			"In the Stripe Dashboard, open Developers, then Webhooks, and add a destination with this URL.",
			"Choose the events that you want.",
			"Reveal the signing secret, which starts with whsec_, and paste it here. Test mode has its own.",
		},
		Redelivery: "Stripe retries for 3 days, or for a few hours in a sandbox. After that, resend each event from the Dashboard within 15 days, or with the Stripe CLI within 30.",

		unconfirmed: []string{
			"That UGX is sent with two decimals. Stripe's page lists it with none, and then says two, which are read.",
		},
		oracle: "Stripe's Go library",
		// The key is the whole whsec_ text, not decoded as in Standard Webhooks.
		check: signature{
			in: inHeader("Stripe-Signature"), separator: ",", timePrefix: "t=", prefix: "v1=", text: "{time}.{body}",
		},
		checkSecret: checkStripeSecret,
		id:          []field{inBody("id")},
		eventType:   []field{inBody("type")},
		time:        inBody("created"),
		test:        []condition{inBody("livemode").is("false")},
		retryFields: []string{"pending_webhooks"},
		refine:      refineStripe,
		fitProbe:    fitStripeProbe,
		questions: []*Question{{Name: "card authorisations", types: []string{"issuing_authorization.request"},
			Wait: 1800 * time.Millisecond, Fallback: notNow}},

		Wording: wording.Stripe(),
	})
}

func refineStripe(it item, event *inbound.Event) {
	// Here a number is always Unix seconds, however small.
	if seconds, err := strconv.ParseUint(it.body.Text("created"), 10, 32); err == nil && seconds > 0 {
		event.HappenedAt = time.Unix(int64(seconds), 0).UTC()
	}
}

// Stripe's Go library refuses an event of another API version than its own. The
// endpoint's version is known from its first event on; until then it is the examples'.
func fitStripeProbe(r *Request, latest []byte) {
	if version := gjson.GetBytes(latest, "api_version").Str; version != "" {
		r.Body, _ = withField(r.Body, "api_version", version) // the example has that field
	}
}

func checkStripeSecret(secret string) error {
	for _, prefix := range [...]string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "pk_live_", "pk_test_"} {
		if strings.HasPrefix(secret, prefix) {
			return errors.New("this is a Stripe API key; paste the webhook's signing secret, which starts with whsec_")
		}
	}
	return checkOneLine(secret)
}
