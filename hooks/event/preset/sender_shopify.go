package preset

import (
	"cmp"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

// shopifyRates is our type for a carrier service's request, which has none.
const shopifyRates = "shipping_rates/request"

func init() {
	register(Preset{
		Name: "shopify", Title: "Shopify", SecretLabel: "Signing key or client secret",
		Group: Commerce, About: "Orders",
		Setup: []string{
			"In the Shopify admin, open Settings, then Notifications, then Webhooks.",
			"Create a webhook with this URL and the JSON format for each event that you want.",
			"Paste the key that the page says webhooks are signed with. For an app's webhooks, paste the app's client secret.",
		},
		Redelivery: "Shopify retries for 4 hours, and may then delete the subscription. After a longer outage, check that the webhook still exists and look up the missed orders in the admin.",

		oracle: "a published example",
		unconfirmed: []string{
			"Whether `X-Shopify-Event-Id` spans topics. It is not used.",
		},
		// Shopify Events sends each header without its "X-".
		check: signature{in: inHeader("X-Shopify-Hmac-Sha256", "Shopify-Hmac-Sha256"), encoding: asBase64},
		// Not X-Shopify-Event-Id, which all the webhooks of one merchant action share.
		id:        []field{inHeader("X-Shopify-Webhook-Id", "Shopify-Webhook-Id")},
		eventType: []field{inHeader("X-Shopify-Topic", "Shopify-Topic")},
		time:      inHeader("X-Shopify-Triggered-At", "Shopify-Triggered-At"),
		test:      []condition{inHeader("X-Shopify-Test", "Shopify-Test").or(inBody("test")).is("true")},
		refine: func(it item, event *inbound.Event) {
			if action := it.header.Get("Shopify-Action"); action != "" {
				event.Type += "/" + action
			}
			if event.Type == "" && it.body.Get("rate").IsObject() {
				event.Type = shopifyRates
				event.ID = cmp.Or(event.ID, it.hash(event.Type, nil))
			}
		},
		// An error brings Shopify's backup rates. An empty list would mean that the order cannot be shipped.
		questions: []*Question{{Name: "requests for shipping rates", types: []string{shopifyRates},
			Wait: 9 * time.Second, Fallback: notNow, neverRepeated: true}},

		Wording: wording.Shopify(),
	})
}
