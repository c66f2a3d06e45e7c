package preset

import (
	"cmp"
	"crypto/sha256"
	"net/http"

	"github.com/tidwall/gjson"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func shopify() *Preset {
	return &Preset{
		Name: "shopify", Title: "Shopify", SecretLabel: "Signing key or client secret",
		Setup: []string{
			"In the Shopify admin, open Settings, then Notifications, then Webhooks.",
			"Create a webhook with this URL and the JSON format for each event that you want.",
			"Paste the key that the page says webhooks are signed with. For an app's webhooks, paste the app's client secret.",
		},
		Redelivery: "Shopify retries for 4 hours, and may then delete the subscription. After a longer outage, check that the webhook still exists and look up the missed orders in the admin.",
		verify:     verifyShopify,
		read:       single(identifyShopify),
		Wording:    wording.Shopify(),
	}
}

func verifyShopify(r Request, o Options, secret string) *Refusal {
	header := "X-Shopify-Hmac-Sha256"
	if r.Header.Get(header) == "" && r.Header.Get("Shopify-Hmac-Sha256") != "" {
		header = "Shopify-Hmac-Sha256"
	}
	return bodySignature{header, "", sha256.New, decodeBase64}.verify(r, o, secret)
}

// identifyShopify does not take X-Shopify-Event-Id, which all the webhooks of one merchant action share.
func identifyShopify(it item) Event {
	event := Event{
		ID:         shopifyHeader(it.header, "X-Shopify-Webhook-Id"),
		Type:       shopifyHeader(it.header, "X-Shopify-Topic"),
		HappenedAt: payload.ParseTime(shopifyHeader(it.header, "X-Shopify-Triggered-At")),
		Test:       shopifyHeader(it.header, "X-Shopify-Test") == "true" || it.body.Get("test").Type == gjson.True,
	}
	if action := it.header.Get("Shopify-Action"); action != "" {
		event.Type += "/" + action
	}
	return event
}

// shopifyHeader also looks for the name without "X-", as Shopify Events sends it.
func shopifyHeader(header http.Header, name string) string {
	return cmp.Or(header.Get(name), header.Get(name[len("X-"):]))
}
