package wording

import (
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// Where any sender's JSON tends to have the things that people look for.
const (
	orderPaths = "order_number|orderNumber|order_id|orderId|order.number|order.id|order|" +
		"metadata.order_number|metadata.order_id|metadata.orderId|metadata.order|custom_data.order_id|custom_data.orderId"
	invoicePaths       = "invoice_number|invoiceNumber|invoice_id|invoiceId|invoice.number|invoice.id"
	titlePaths         = "title|subject|name|message|msg|summary|description|product.name|items.0.product.name|details.line_items.0.product.name"
	amountPaths        = "total|total_price|amount_total|totalAmount|amount|price|total.amount|amount.value|amount.total|order.total"
	totalPaths         = "total|total_price|amount_total|totalAmount|total.amount|order.total"
	refundPaths        = "refund_amount|amount_refunded|refundAmount|refund.amount|amount"
	statusPaths        = "status|state"
	paymentStatusPaths = "payment_status|paymentStatus|financial_status|" + statusPaths
	emailPaths         = "email|customer_email|customerEmail|customer.email|user.email"
	customerPaths      = "customer_id|customerId|customer.id|customer"
)

// Usual is for senders that we know nothing about.
func Usual() Wording {
	return Wording{
		subjects:  "data.object|data|payload|resource|object|event",
		ownText:   true,
		problems:  []string{byItsWords},
		readsKeys: true,
		keyFacts: []labelled{
			{"Text", "text"}, {"Order", orderPaths}, {"Invoice", invoicePaths}, {"", titlePaths}, {"", amountPaths},
			{"Status", statusPaths}, {"Email", emailPaths}, {"Customer", customerPaths},
		},
		references: declare([]labelled{{"email", emailPaths}, {"customer", customerPaths},
			{"customer?", "id"}, {"user", "user_id|userId|user.id"}}),
	}
}

// generalLine gives the type in words and the most telling values:
// "Order paid: order 1234, $19.99, buyer@example.com".
func (w *Wording) generalLine(eventType string, body, subject payload.Object) string {
	head := BareLine(eventType)
	if inside := payload.Unwrapped(body.Opened()); inside.Raw != body.Raw {
		if text := redact.SafeLine(inside.Text("text|Text|TEXT"), maxLineRunes); w.ownText && text != "" {
			return text
		}
		subject, _ = w.subject(inside)
	}
	var d details
	d.add("", subject.Text("text|"+titlePaths))
	titled := len(d.parts) > 0
	d.add("order", wholeNumber(subject.Text(orderPaths)))
	d.add("invoice", wholeNumber(subject.Text(invoicePaths)))
	if path, amount := subject.Find(amountPaths); amount != "" {
		if money := w.formatMoney(amount, currencyOf(subject, path)); money != "" {
			d.add("", money)
			d.values = append(d.values, amount)
		} else {
			d.add(words(path), amount)
		}
	}
	d.add("", subject.Text(emailPaths))
	status := words(redact.SafeLine(subject.Text(statusPaths), maxValueRunes))
	if !strings.Contains(strings.ToLower(head), status) {
		d.add("status", status)
	}
	if len(d.parts) < 2 {
		d.values = append(d.values, eventType)
		d.addTelling(head, w.candidates(subject), titled)
	}
	if len(d.parts) == 0 {
		d.add("ID", subject.Text("id"))
	}
	if len(d.parts) == 0 {
		d.add("", body.Text("subject"))
	}
	if len(d.parts) == 0 {
		return head
	}
	return head + ": " + strings.Join(d.parts, ", ")
}

// details collects the parts of a general line, each value once.
type details struct {
	parts, values []string
	head          []string // the words before them
}

func (d *details) add(name, value string) {
	if value == "" || value == redact.Hidden || len(d.parts) == 4 || slices.Contains(d.values, value) {
		return
	}
	if text := redact.SafeLine(withoutHTML(value), maxValueRunes); text != "" {
		if strings.HasPrefix(strings.ToLower(text), name+" ") {
			name = "" // not "order Order 12"
		}
		d.parts = append(d.parts, strings.TrimSpace(name+" "+text))
		d.values = append(d.values, value)
	}
}

// CloudEvents is [Usual] for events that keep their content under "data".
func CloudEvents() Wording {
	w := Usual()
	w.subjects = "data"
	return w
}
