package preset

import (
	"bytes"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "woocommerce", Title: "WooCommerce", SecretLabel: "Secret",
		Group: Commerce, About: "Orders", Aliases: []string{"WordPress"},
		Setup: []string{
			"Make up a long secret and save it here first.",
			"In WordPress, open WooCommerce, then Settings, Advanced and Webhooks.",
			"For each topic that you want, add an active webhook with this URL and the same secret.",
		},
		Redelivery: "WooCommerce never retries, and turns a webhook off after repeated failures. Check that it is still active, and look up the missed orders in the shop.",

		handshakes: []handshake{{unsigned: true, answer: answerWooPing}},
		check:      signature{in: inHeader("X-WC-Webhook-Signature"), encoding: asBase64, keyOf: wooEntities.Replace},
		idNote:     "A hash; for a deletion or an action, also of `X-WC-Webhook-Delivery-ID`",
		eventType:  []field{inHeader("X-WC-Webhook-Topic")},
		refine:     refineWoo,

		Wording: wording.WooCommerce(),
	})
}

// answerWooPing lets through exactly the unsigned ping that WooCommerce sends when a webhook is saved.
func answerWooPing(r Request, _ Settings) (*Reply, *Refusal) {
	if id, ok := bytes.CutPrefix(r.Body, []byte("webhook_id=")); ok && len(id) <= 20 && payload.IsDigits(string(id)) {
		return textReply("ok"), nil
	}
	return nil, nil
}

// wooEntities are those that WordPress decodes in the secret before it signs.
var wooEntities = strings.NewReplacer("&amp;", "&", "&#038;", "&", "&lt;",
	"<", "&gt;", ">", "&quot;", `"`, "&#039;", "'", "&#39;", "'", "&#x27;", "'")

// refineWoo cannot use the delivery id alone, which is the same for all events
// sent within a second. But a deletion or an action holds only an object's id,
// so there it is all that tells the second time from the first.
func refineWoo(it item, event *inbound.Event) {
	event.HappenedAt = payload.ParseTime(it.body.Text("date_modified_gmt|date_created_gmt") + "Z")
	delivery := it.header.Get("X-Wc-Webhook-Delivery-Id")
	if delivery != "" && (strings.HasPrefix(event.Type, "action.") || strings.HasSuffix(event.Type, ".deleted")) {
		event.ID = hashID(event.Type+"\x00"+delivery, it.content())
	}
}
