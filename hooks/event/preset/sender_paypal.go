package preset

import (
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "paypal", Title: "PayPal", SecretLabel: "Webhook ID",
		Group: Payments, About: "Payments",
		Setup: []string{
			"In PayPal's developer dashboard, open your app under Apps & Credentials, and add a webhook with this URL.",
			"Choose the events that you want, and save.",
			"Copy the new webhook's ID and paste it here. Sandbox and live each have their own.",
			"Let this server reach api.paypal.com over HTTPS, where it fetches PayPal's certificate.",
		},
		Redelivery: "PayPal retries 25 times in 3 days. After that, resend each event from Webhook Events in the developer dashboard.",

		oracle: "the tests of PayPal's Java library",
		unconfirmed: []string{
			"Whether a retry is signed afresh. No age is checked, as in PayPal's Python library.",
			"That certificates are only ever under `/v1/notifications/` on PayPal's four API hosts. Any other URL is refused.",
		},
		check:     paypalSignature{},
		id:        []field{inBody("id")},
		eventType: []field{inBody("event_type")},
		time:      inBody("create_time"),
		test:      []condition{inHeader("PayPal-Cert-Url").cleaned(paypalMode).is("sandbox")},

		Wording: paypalWording(),
	})
}

var paypalCertificateURL = regexp.MustCompile(`^https://api(-m)?(\.sandbox)?\.paypal\.com/v1/notifications/(certs/)?[\w-]+$`)

func paypalMode(certificateURL string) string {
	if strings.Contains(certificateURL, ".sandbox.paypal.com/") {
		return "sandbox"
	}
	return "live"
}

// paypalSignature covers the webhook's id, which is what ties a request to this source, and the body's CRC-32.
type paypalSignature struct{}

func (paypalSignature) certified() {}

func (paypalSignature) carriers() field { return inHeader("PayPal-Transmission-Sig") }

func (paypalSignature) String() string {
	return "RSA in `PayPal-Transmission-Sig`, by a fetched certificate; the secret is the webhook's id"
}

func (paypalSignature) sign(*Request, Options, string) error { return ErrCannotSign }

func (s paypalSignature) verify(r Request, _ Options, webhookID string) *Refusal {
	signature := s.carriers().text(r.fields())
	if signature == "" {
		return badSignature("the PayPal-Transmission-Sig header is missing; this preset takes PayPal's webhooks, and not its older IPN messages")
	}
	certificate, refusal := certificateAt(r, r.Header.Get("Paypal-Cert-Url"), paypalCertificateURL)
	if refusal != nil {
		return refusal
	}
	names := append([]string{certificate.Subject.CommonName}, certificate.DNSNames...)
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".paypal.com") }) {
		return badSignature("the certificate was not issued to paypal.com; check that no proxy changes outbound requests")
	}
	text := fmt.Appendf(nil, "%s|%s|%s|%d", r.Header.Get("Paypal-Transmission-Id"),
		r.Header.Get("Paypal-Transmission-Time"), webhookID, crc32.ChecksumIEEE(r.Body))
	if !matchesRSA(certificate, crypto.SHA256, text, signature) {
		return badSignature("the signature in PayPal-Transmission-Sig does not match; paste this webhook's ID into the source again, and check that no proxy changes the body")
	}
	return nil
}

func (paypalSignature) checkSecret(secret string) error {
	if len(secret) > 50 || strings.HasPrefix(secret, "WH-") {
		return errors.New("this is not a webhook's ID; paste the one of about 17 characters beside the webhook's URL, and not the client secret or an event's ID")
	}
	return checkOneLine(secret)
}

func (paypalSignature) newSecrets() (signing, verifying string) { return "", rand.Text()[:17] }

func paypalWording() wording.Wording {
	const (
		amount  = "[ of {amount.value|amount.total:money}]"
		invoice = "[ for invoice {invoice_id|invoice_number}]"
		order   = "[: {purchase_units.0.amount.value:money}][ ({payer.email_address})]"
	)
	return wording.New(wording.Table{
		Subjects: "resource",
		Money:    wording.Major,
		Lines: map[string]string{
			"PAYMENT.CAPTURE.REFUNDED": "Refund" + amount + " made" + invoice + "[, {status:words}]",
			"PAYMENT.SALE.REFUNDED":    "Refund" + amount + " made" + invoice + "[, {state:words}]",
			"PAYMENT.CAPTURE.*": "Payment" + amount +
				" {@verb}" + invoice + "[: {status_details.reason:words}]",
			"PAYMENT.SALE.*":                      "Payment" + amount + " {@verb}" + invoice,
			"PAYMENT.AUTHORIZATION.*":             "Authorisation" + amount + " {@verb}" + invoice,
			"CHECKOUT.ORDER.APPROVED":             "Order {id} approved by the buyer, not yet paid" + order,
			"CHECKOUT.ORDER.*":                    "Order {id} {@verb}" + order,
			"BILLING.SUBSCRIPTION.PAYMENT.FAILED": "Payment of subscription {id} failed[: {billing_info.outstanding_balance.value:money} due]",
			"BILLING.SUBSCRIPTION.*":              "Subscription {id} {@verb}[ ({subscriber.email_address})]",
			"BILLING.PLAN.*":                      "Plan {name|id} {@verb}",
			"CUSTOMER.DISPUTE.*":                  "Dispute[ over {dispute_amount.value:money}] {@verb}[: {reason:words}]",
			"INVOICING.INVOICE.*":                 "Invoice {invoice.detail.invoice_number|number|id} {@verb}[: {invoice.amount.value|total_amount.value:money}]",
			"PAYMENT.PAYOUTS-ITEM.*":              "Payout[ of {payout_item.amount.value:money}] {@verb}[ ({payout_item.receiver})]",
		},
		KeyFacts: [][2]string{
			{"Amount", "amount.value|amount.total|purchase_units.0.amount.value|dispute_amount.value"}, {"Status", "status|state"},
			{"Invoice", "invoice_id|invoice_number"}, {"Your reference", "custom_id|custom"},
			{"Reason", "status_details.reason|reason"},
			{"Email", "payer.email_address|subscriber.email_address"}, {"ID", "id|dispute_id"},
		},
		References: [][2]string{
			{"invoice", "invoice_id|invoice_number|invoice.id"},
			{"maybe order", "custom_id|purchase_units.0.custom_id"}, {"maybe order", "invoice_id"},
			{"checkout", "supplementary_data.related_ids.order_id"},
			{"checkout?CHECKOUT.ORDER.*", "id"}, {"refund?*.REFUNDED", "id"}, {"payment?PAYMENT.*", "id"},
			{"payment?*.REFUNDED", `links.#(rel=="up").href:last`}, {"payment", "sale_id|parent_payment|disputed_transactions.0.seller_transaction_id"}, {"dispute", "dispute_id"},
			{"subscription?", "id"}, {"subscription", "billing_agreement_id"},
			{"email", "payer.email_address|subscriber.email_address"},
		},
		Steps: [][3]string{
			{"PAYMENT.CAPTURE.COMPLETED|PAYMENT.SALE.COMPLETED", wording.Paid, "amount.value|amount.total"},
			{"PAYMENT.AUTHORIZATION.CREATED", wording.Authorised, "amount.value|amount.total"},
			{"PAYMENT.CAPTURE.DENIED|PAYMENT.CAPTURE.DECLINED|PAYMENT.SALE.DENIED", wording.PaymentFailed, "amount.value|amount.total"},
			{"PAYMENT.*.REFUNDED|PAYMENT.REFUND.* if status|state=PENDING|pending", wording.RefundPending, "amount.value|amount.total"},
			{"PAYMENT.*.REFUNDED|PAYMENT.REFUND.* if status|state=FAILED|CANCELLED|failed|cancelled", wording.RefundFailed, "amount.value|amount.total"},
			{"PAYMENT.CAPTURE.REFUNDED|PAYMENT.SALE.REFUNDED", wording.Refunded, "amount.value|amount.total"},
			{"CUSTOMER.DISPUTE.CREATED", wording.Disputed, "dispute_amount.value"},
			{"CUSTOMER.DISPUTE.* if dispute_outcome.outcome_code=RESOLVED_SELLER_FAVOUR|DENIED", wording.DisputeWon, "dispute_amount.value"},
			{"CUSTOMER.DISPUTE.* if dispute_outcome.outcome_code=RESOLVED_BUYER_FAVOUR|ACCEPTED", wording.DisputeLost, "dispute_amount.value"},
			{"CUSTOMER.DISPUTE.RESOLVED", wording.DisputeClosed, "dispute_amount.value"},
		},
		Objects: []wording.Object{
			{Kind: wording.Paid, CanFail: true, IDs: "id"},
			{Kind: wording.Refunded, IDs: "id", Date: "create_time"},
			{Kind: wording.Disputed, IDs: "dispute_id", Date: "create_time"},
		},
		Processor: true,
		IsNoise:   func(key string) bool { return key == "links" },
		Problems:  []string{"*.DENIED", "*.DECLINED", "*.FAILED", "*.REVERSED", "*.SUSPENDED", "CUSTOMER.DISPUTE.CREATED"},
	})
}
