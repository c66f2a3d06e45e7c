package preset

import (
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

const (
	adyenItems = "notificationItems"
	adyenItem  = "NotificationRequestItem"
	// In an event of this code, pspReference is the token of a stored payment method.
	adyenContract = "RECURRING_CONTRACT"
)

func init() {
	inItem := func(path string) field { return inBody(adyenItem + "." + path) }
	register(Preset{
		Name: "adyen", Title: "Adyen", SecretLabel: "HMAC key",
		Group: Payments, About: "Payments and disputes",
		Setup: []string{
			"In the Customer Area, open Developers, then Webhooks, and create a webhook with this URL and the method JSON.",
			"Under Security, generate an HMAC key and paste it here. Test and live have their own.",
			"Save the webhook, turn it on, and test its configuration.",
			"In a standard webhook Adyen signs only the references, account, amount, event code and outcome. Do not rely on other fields for a decision about money.",
		},
		Redelivery: "Adyen queues events and retries for 30 days. To have them sooner, open the webhook's Troubleshoot page and retry.",

		oracle: "the tests of Adyen's Python library",
		unconfirmed: []string{
			"Banking and Management webhooks carry their signature in a header named `HmacSignature`.",
		},
		check: adyenSignature{signature{
			each: adyenItems, in: inItem("additionalData.hmacSignature"), encoding: asBase64, key: asHex,
			text: signedText(strings.ReplaceAll("{.pspReference}:{.originalReference}:{.merchantAccountCode}:{.merchantReference}:"+
				"{.amount.value}:{.amount.currency}:{.eventCode}:{.success}", "{", "{field:"+adyenItem)),
		}},
		batch: adyenItems,
		// Adyen's duplicates share the first two. The others keep a changed outcome or amount. All four are signed.
		id: []field{
			inItem("eventCode"), inItem("pspReference"), inItem("success"), inItem("amount.value").or(fixed("-")),
		},
		idNote:      "`eventCode`, `pspReference`, `success` and the amount, with a report's account; a hash where those hold a token",
		eventType:   []field{inItem("eventCode").or(inBody("type"))},
		time:        inItem("eventDate").or(inBody("timestamp|createdAt")),
		test:        []condition{inEnvelope("live").is("false"), inBody("environment").is("test")},
		retryFields: []string{adyenItem + ".eventDate"},
		refine:      refineAdyen,
		// Older accounts take no other answer.
		answer:       textReply("[accepted]"),
		secretKeys:   []string{"recurring.recurringDetailReference", "recurringDetailReference", "storedPaymentMethodId"},
		secretKeysOf: map[string][]string{adyenContract: {"pspReference"}},

		Wording: adyenWording(),
	})
}

func refineAdyen(it item, event *inbound.Event) {
	account := idText(it.body.Get(adyenItem + ".merchantAccountCode"))
	switch {
	case !it.body.Get(adyenItem).Exists():
		event.ID = it.hash(event.Type, nil)
	case event.ID == "":
	case event.Type == adyenContract:
		event.ID, event.FormerID = hashID(event.Type, []byte(event.ID)), event.ID
	case event.Type == "REPORT_AVAILABLE" && account != "": // pspReference is a file's name, which accounts share
		event.ID, event.SharedID = event.ID+"|"+joinID(account), event.ID
	}
}

// adyenSignature signs each item of a standard webhook, and the whole body of any other.
type adyenSignature struct{ signature }

var adyenHeader = signature{in: inHeader("HmacSignature"), encoding: asBase64, key: asHex}

func (a adyenSignature) of(r Request) signature {
	if carries(r, adyenHeader) {
		return adyenHeader
	}
	if doc, _ := r.read(); doc.Get("type").Exists() && !doc.Get(adyenItems).Exists() {
		return adyenHeader
	}
	return a.signature
}

func (a adyenSignature) verify(r Request, o Options, secret string) *Refusal {
	return a.of(r).verify(r, o, secret)
}

func (a adyenSignature) sign(r *Request, o Options, secret string) error {
	return a.of(*r).sign(r, o, secret)
}

func (adyenSignature) String() string {
	return "HMAC-SHA256 in each item's `hmacSignature`; or in `HmacSignature`"
}

func adyenWording() wording.Wording {
	const (
		amount = "[ of {amount.value:money}]"
		order  = "[ for order {merchantReference}]"
		// After a successful payment, reason holds the card's last digits and expiry date.
		why = order + "[: {reason}]"
	)
	return wording.New(wording.Table{
		Subjects: adyenItem + "|data",
		LineKey:  adyenOutcome,
		Money:    adyenUnit,
		Lines: map[string]string{
			"failed.AUTHORISATION": "Payment" + amount + " refused" + why,
			"failed.*":             "{@type}" + amount + " failed" + why,

			"done.AUTHORISATION":              "Payment" + amount + " authorised" + order,
			"done.AUTHORISATION_ADJUSTMENT":   "Authorised amount changed[ to {amount.value:money}]" + order,
			"done.PENDING":                    "Payment" + amount + " pending" + order,
			"done.CAPTURE":                    "Payment" + amount + " captured" + order,
			"done.CAPTURE_FAILED":             "Capture" + amount + " failed" + why,
			"done.CANCELLATION":               "Payment" + amount + " cancelled" + order,
			"done.TECHNICAL_CANCEL":           "Payment" + amount + " cancelled" + order,
			"done.CANCEL_OR_REFUND":           "Payment" + amount + " cancelled or refunded" + order,
			"done.EXPIRE":                     "Authorisation" + amount + " expired" + order,
			"done.OFFER_CLOSED":               "Payment" + amount + " abandoned" + order,
			"done.REFUND":                     "Refund" + amount + " sent" + order,
			"done.REFUND_FAILED":              "Refund" + amount + " failed" + why,
			"done.REFUNDED_REVERSED":          "Refund" + amount + " came back" + why,
			"done.NOTIFICATION_OF_CHARGEBACK": "Payment" + amount + " disputed" + why,
			"done.NOTIFICATION_OF_FRAUD":      "Payment" + amount + " reported as fraud" + order,
			"done.CHARGEBACK":                 "Chargeback" + amount + why,
			"done.SECOND_CHARGEBACK":          "Second chargeback" + amount + why,
			"done.CHARGEBACK_REVERSED":        "Chargeback" + amount + " reversed" + order,
			"done.PREARBITRATION_WON":         "Dispute" + amount + " won" + order,
			"done.PREARBITRATION_LOST":        "Dispute" + amount + " lost" + order,
			"done.SCHEME_ARBITRATION_WON":     "Dispute" + amount + " won in arbitration" + order,
			"done.SCHEME_ARBITRATION_LOST":    "Dispute" + amount + " lost in arbitration" + order,
			"done.REPORT_AVAILABLE":           "Report {pspReference} is ready",
			"done.*":                          "{@type}" + order,

			"balancePlatform.transfer.*": "Transfer" + amount + " {status:words}[: {description}]",
			"merchant.*":                 "Merchant account {merchantId} {@verb}[: {status:words}]",
		},
		KeyFacts: [][2]string{
			{"Order", "merchantReference"}, {"Amount", "amount.value"},
			{"Succeeded", "success"}, {"Status", "status"}, {"Method", "paymentMethod"},
			{"PSP reference", "pspReference"}, {"Original payment", "originalReference"},
			{"Account", "merchantAccountCode|merchantId"},
		},
		References: [][2]string{
			{"order", "merchantReference"}, {"payment", "originalReference|pspReference"},
			{"refund?REFUND*", "pspReference"}, {"", "id"},
			{"email", "additionalData.shopperEmail"}, {"customer", "additionalData.shopperReference"},
		},
		Steps: [][3]string{
			{"done.AUTHORISATION", wording.Authorised, "amount.value"}, {"done.CAPTURE", wording.Paid, "amount.value"},
			{"failed.AUTHORISATION|failed.CAPTURE|done.CAPTURE_FAILED", wording.PaymentFailed, "amount.value"},
			{"done.REFUND|done.REFUND_WITH_DATA", wording.Refunded, "amount.value"},
			{`done.CANCEL_OR_REFUND if additionalData.modification\.action=refund`, wording.Refunded, "amount.value"},
			{"failed.REFUND|failed.REFUND_WITH_DATA", wording.RefundFailed, "amount.value"},
			{"done.REFUND_FAILED|done.REFUNDED_REVERSED", wording.RefundFailed, "amount.value"},
			// CHARGEBACK_REVERSED alone is no verdict: the issuer may still answer it.
			{"done.* if additionalData.disputeStatus=Won", wording.DisputeWon, "amount.value"},
			{"done.*_WON|done.ISSUER_RESPONSE_TIMEFRAME_EXPIRED", wording.DisputeWon, "amount.value"},
			{"done.* if additionalData.disputeStatus=Lost|Accepted", wording.DisputeLost, "amount.value"},
			{"done.*_LOST|done.SECOND_CHARGEBACK|done.DISPUTE_DEFENSE_PERIOD_ENDED", wording.DisputeLost, "amount.value"},
			{"done.*CHARGEBACK|done.PREARBITRATION_OPEN|done.SCHEME_ARBITRATION", wording.Disputed, "amount.value"},
		},
		// Every event of one capture, refund or dispute has its pspReference, and the payment's as originalReference.
		Objects: []wording.Object{
			{Kind: wording.Paid, When: "*.CAPTURE|done.CAPTURE_FAILED", CanFail: true,
				IDs: "pspReference", Of: "originalReference"},
			// A capture that Adyen makes by itself sends no webhook, unless the account asks for one.
			{Kind: wording.Paid, When: "done.AUTHORISATION", State: wording.Authorised, Amount: "amount.value",
				Form: wording.Fallback, IDs: "pspReference"},
			{Kind: wording.Refunded, IDs: "pspReference", Of: "originalReference"},
			{Kind: wording.Paid, When: "done.CANCELLATION|done.TECHNICAL_CANCEL|done.CANCEL_OR_REFUND|done.EXPIRE",
				State: wording.Cancelled, Form: wording.Fallback, IDs: "originalReference|pspReference"},
			{Kind: wording.Disputed, When: "* if originalReference", IDs: "pspReference", Of: "originalReference"},
			// Unless the account asks for both, a dispute's later events have only the payment's reference.
			{Kind: wording.Disputed, Of: "pspReference"},
		},
		Processor: true,
		Problems: []string{
			"failed.*", "*_FAILED", "REFUNDED_REVERSED", "CHARGEBACK",
			"SECOND_CHARGEBACK", "NOTIFICATION_OF_*", "REQUEST_FOR_INFORMATION",
			"PREARBITRATION_LOST", "PAYOUT_DECLINE", "PAIDOUT_REVERSED",
		},
	})
}

// adyenOutcome puts the outcome first: a refused payment has the same code as an authorised one.
func adyenOutcome(eventType string, subject payload.Object) string {
	switch {
	case subject.Text("eventCode") == "":
		return eventType
	case subject.Get("success").String() == "true":
		return "done." + eventType
	}
	return "failed." + eventType
}

// adyenUnit departs from ISO 4217 for four currencies.
func adyenUnit(code string) int {
	switch code {
	case "CLP", "ISK":
		return 2
	case "CVE", "IDR":
		return 0
	}
	return wording.ISOMinor(code)
}
