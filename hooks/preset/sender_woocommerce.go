package preset

import (
	"bytes"
	"crypto/sha256"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func woocommerce() *Preset {
	return &Preset{
		Name: "woocommerce", Title: "WooCommerce", SecretLabel: "Secret",
		Setup: []string{
			"Make up a long secret and save it here first.",
			"In WordPress, open WooCommerce, then Settings, Advanced and Webhooks.",
			"For each topic that you want, add an active webhook with this URL and the same secret.",
		},
		Redelivery: "WooCommerce never retries, and turns a webhook off after repeated failures. Check that it is still active, and look up the missed orders in the shop.",
		handshake:  answerWooPing,
		verify:     verifyWoo,
		read:       single(identifyWoo),
		Wording:    wording.WooCommerce(),
	}
}

// answerWooPing lets through exactly the unsigned ping that WooCommerce sends when a webhook is saved.
func answerWooPing(r Request, _ Settings) (*Reply, *Refusal) {
	if id, ok := bytes.CutPrefix(r.Body, []byte("webhook_id=")); ok && len(id) <= 20 && payload.IsDigits(string(id)) {
		return textReply("ok"), nil
	}
	return nil, nil
}

// wooEntities are those that WordPress decodes in the secret before it signs.
var wooEntities = strings.NewReplacer("&amp;", "&", "&#038;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#039;", "'", "&#39;", "'", "&#x27;", "'")

func verifyWoo(r Request, o Options, secret string) *Refusal {
	return bodySignature{"X-WC-Webhook-Signature", "", sha256.New, decodeBase64}.verify(r, o, wooEntities.Replace(secret))
}

// identifyWoo uses a hash: the delivery id is the same for all events sent within a second.
func identifyWoo(it item) Event {
	topic := it.header.Get("X-Wc-Webhook-Topic")
	return Event{ID: hashID(topic, it.bytes), Type: topic, HappenedAt: payload.ParseTime(it.body.Text("date_modified_gmt|date_created_gmt") + "Z")}
}
