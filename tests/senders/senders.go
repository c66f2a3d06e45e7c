// Package senders makes up requests from a small shop's senders, for the demo
// and the walkthroughs. No order, customer or commit in them is real.
package senders

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"

	"onceover/hooks/event/preset/presettest"
	"onceover/tests/harness"
)

// Secret is the secret of every made-up source.
const Secret = "whsec_made_up_for_the_shop"

// Request is one event as its sender posts it. Sending it again is a retry.
type Request struct {
	Preset string // also the slug of its source
	Body   string
	Header []string  // name, value pairs
	At     time.Time // when it happened
}

// Send signs the request as of now, and posts it to the inbox at address.
func (r Request) Send(address, secret string) harness.Reply {
	return harness.Do(nil, http.MethodPost, address+r.Path(), r.Body, r.Signed(secret)...)
}

// Path is where the request goes.
func (r Request) Path() string { return "/webhook/" + r.Preset }

// Signed returns all of the request's headers, as name, value pairs.
func (r Request) Signed(secret string) []string {
	signature := http.Header{}
	presettest.Sign(r.Preset, secret, "", signature, []byte(r.Body), time.Now())
	header := append([]string{"Content-Type", "application/json"}, r.Header...)
	for name := range signature {
		header = append(header, name, signature.Get(name))
	}
	return header
}

// Order is something that was bought.
type Order struct {
	Number       int
	Item         string
	Amount       int // in the currency's smallest unit
	Currency     string
	Test         bool
	Email, Phone string // may be empty
}

func (o Order) email() string {
	return cmp.Or(o.Email, fmt.Sprintf("customer%d@example.com", o.Number%97))
}

func (o Order) id() string { return fmt.Sprintf("82098291194615%05d", o.Number) }

func (o Order) charge() string { return fmt.Sprintf("ch_3Qk%xLmZ", o.Number*7919) }

func (o Order) price() string {
	if o.Currency == "JPY" {
		return fmt.Sprint(o.Amount)
	}
	return fmt.Sprintf("%d.%02d", o.Amount/100, o.Amount%100)
}

// Shopify is an event such as orders/create.
func Shopify(topic string, o Order, at time.Time) Request {
	status := "paid"
	if topic == "orders/create" {
		status = "pending" // until Stripe has charged it
	}
	return shopifyEvent(topic, o, at, fmt.Sprintf(`{"id":%s,"name":"#%d","order_number":%[2]d,"number":%d,"email":%q,"phone":%q,"total_price":%q,"currency":%q,"created_at":%q,`+
		`"test":%t,"financial_status":%q,"shipping_address":{"city":"Malmö","country":"Sweden"},"line_items":[{"title":%q,"quantity":1,"price":%[6]q}]}`,
		o.id(), o.Number, max(0, o.Number-1000), o.email(), o.Phone, o.price(), o.Currency, at.UTC().Format(time.RFC3339), o.Test, status, o.Item))
}

func shopifyEvent(topic string, o Order, at time.Time, body string) Request {
	return Request{Preset: "shopify", At: at, Body: body, Header: []string{"X-Shopify-Topic", topic, "X-Shopify-Webhook-Id", rand.Text(),
		"X-Shopify-Triggered-At", at.UTC().Format(time.RFC3339), "X-Shopify-Test", fmt.Sprint(o.Test)}}
}

// Stripe is an event such as charge.succeeded or charge.refunded.
func Stripe(eventType string, o Order, at time.Time) Request {
	refunded, failure := 0, "null"
	switch eventType {
	case "charge.refunded":
		refunded = o.Amount
	case "charge.failed":
		failure = `"The card has expired."`
	}
	return Request{Preset: "stripe", At: at,
		Body: fmt.Sprintf(`{"id":"evt_%s","object":"event","type":%q,"created":%d,"livemode":%t,"data":{"object":{"id":%q,"object":"charge",`+
			`"amount":%d,"amount_refunded":%d,"currency":%q,"description":%q,"failure_message":%s,"metadata":{"order_id":"%d"},`+
			`"billing_details":{"address":{"city":"Malmö","country":"SE"}},"payment_method_details":{"card":{"brand":"visa","last4":"4242"}},"created":%[3]d}}}`,
			rand.Text()[:16], eventType, at.Unix(), !o.Test, o.charge(), o.Amount, refunded, strings.ToLower(o.Currency), o.Item, failure, o.Number)}
}

// GitHubPush is a push of so many commits.
func GitHubPush(commits int, message string, at time.Time) Request {
	commit := fmt.Sprintf(`{"message":%q,"timestamp":%q}`, message, at.UTC().Format(time.RFC3339))
	return Request{Preset: "github", At: at, Header: []string{"X-GitHub-Event", "push", "X-GitHub-Delivery", rand.Text()},
		Body: `{"ref":"refs/heads/main","repository":{"full_name":"acme/site"},"commits":[` +
			strings.Repeat(commit+",", commits-1) + commit + `],"head_commit":` + commit + `}`}
}
