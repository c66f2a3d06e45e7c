package preset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

func stripeEvent(kind, object string) string {
	return `{"id":"e","type":"` + kind + `","data":{"object":` + object + `}}`
}

func TestLines(t *testing.T) {
	const site = `"repository":{"full_name":"acme/site"}`
	for _, c := range []struct{ preset, header, body, want string }{
		{"generic", "", `{"event_id":"e"}`, "Event received"},
		{"generic", "", `{"event_id":"e","text":"a\nb\u202e"}`, "a b"},
		{"generic", "", `{"event_id":"e","text":"\u0000","type":"userSignedUp","plan":"pro","at":1700000000}`, "User signed up: plan pro"},
		{"generic", "", `{"event_id":"e","type":"order.paid","data":{"order_id":1234,"total":"19.99","currency":"usd","status":"paid"}}`, "Order paid: order 1234, $19.99"},
		{"generic", "", `{"event_id":"e","type":"order.paid","amount":1999,"currency":"usd"}`, "Order paid: 1999 USD (or cents)"},
		{"generic", "", `{"event_id":"e","password":"x","auth":{"user":"x"},"card":{"cvc":"x","brand":"visa"}}`, "Event received: card brand visa"},
		{"stripe", "", stripeEvent("charge.refunded", `{"amount":5000,"amount_refunded":1999,"currency":"usd","metadata":{"order_id":"1234"}}`), "Charge refunded for order 1234: $19.99 of $50.00"},
		{"stripe", "", stripeEvent("topup.succeeded", `{"amount":500,"currency":"usd","client_secret":"x"}`), "Topup succeeded: $5.00"},
		{"stripe", "", stripeEvent("invoice.paid", `{}`), "Invoice paid"},
		{"github", "X-GitHub-Event: pull_request", `{"action":"closed","pull_request":{"number":7,"merged":true},` + site + `}`, "Pull request #7 merged in acme/site"},
		{"github", "X-GitHub-Event: push", `{"ref":"refs/heads/old","deleted":true,"commits":[],` + site + `}`, "Branch old deleted in acme/site"},
		{"github", "X-GitHub-Event: workflow_run", `{"action":"completed","workflow_run":{"name":"CI","conclusion":"failure"}}`, "Workflow CI failed"},
		{"github", "X-GitHub-Event: milestone", `{"action":"closed",` + site + `}`, "Milestone closed in acme/site"},
		{"gitlab", "", `{"object_kind":"push","ref":"refs/heads/main","total_commits_count":1}`, "1 commit pushed to main"},
		{"generic", "", `{"event_id":"e","Text":"\u001b[1;32mBuild passed\u001b[0m"}`, "Build passed"},
		{"stripe", "", `{"id":"e","type":"v1.billing.meter.no_meter_found"}`, "Billing meter no meter found: ID e"},
		{"stripe", "", stripeEvent("payment_intent.amount_capturable_updated", `{"amount_capturable":500,"currency":"usd"}`), "Payment of $5.00 is ready to be captured"},
		{"github", "X-GitHub-Event: gollum", `{"pages":[{"title":"Home","action":"edited"}],` + site + `}`, "Wiki page Home edited in acme/site"},
		{"github", "X-GitHub-Event: public", `{` + site + `}`, "Repository acme/site made public"},
		{"github", "X-GitHub-Event: status", `{"context":"lint","state":"error"}`, "Check lint failed"},
		{"gitlab", "", `{"object_kind":"merge_request","object_attributes":{"iid":4,"action":"approval"}}`, "Merge request !4 approved"},
		{"slack", "", `{"event":{"type":"message","subtype":"message_deleted","channel":"C1"}}`, "Message deleted in C1"},
		{"slack", "", `{"event":{"type":"message","subtype":"message_changed","message":{"text":"hi"}}}`, "Message edited: hi"},
		{"generic", "", `{"event_id":"e","type":"comment","data":{"text":"nice work","order":"Order 12"}}`, "Comment: nice work, Order 12"},
		{"generic", "", `{"event_id":"e","host":"db1","msg":"disk full"}`, "Event received: disk full, host db1"},
		{"gitlab", "", `{"event_name":"user_add_to_group","group_name":"acme","user_name":"dev"}`, "Member dev added to acme"},
		{"meta", "", `{"entry":[{"id":"7","changed_fields":["name"]}]}`, "Account 7 changed: name"},
		{"shopify", "X-Shopify-Topic: locations/activate", `{"name":"Depot"}`, "Location activated: Depot"},
		{"shopify", "X-Shopify-Topic: refunds/create", `{"order_id":1,"refund_line_items":[],"transactions":[{"amount":"5.00","currency":"USD"}]}`, "Refund of $5.00 on order 1"},
		{"shopify", "X-Shopify-Topic: refunds/create", `{"order_id":1,"transactions":[{"amount":"5.00","currency":"USD"},{"amount":"7.00"}]}`, "Refund in 2 payments on order 1"},
		{"generic", "", `{"event_id":"e","amount":" 19.99","currency":"USD "}`, "Event received: $19.99"},
		{"shopify", "X-Shopify-Topic: companies/update", `{"name":"Acme"}`, "Company updated: Acme"},
	} {
		s, r := newSource(t, c.preset), request(c.body)
		if c.header != "" {
			r = request(c.body, c.header)
		}
		equal(t, c.body, s.event(t, s.sign(r)).Summary, c.want)
	}
}

func TestStripeAmounts(t *testing.T) {
	s := newSource(t, "stripe")
	for _, c := range [][3]string{
		{"1999", "usd", " of $19.99"}, {"1999", "jpy", " of ¥1,999"}, {"500", "isk", " of ISK 5"}, {"500", "ugx", " of UGX 5"},
		{"5120", "kwd", " of KWD 5.120"}, {"-5", "eur", " of -€0.05"}, {"1e999999", "usd", ""}, {"5", "zzz", ""}, {"5", "", ""},
	} {
		body := stripeEvent("payout.paid", `{"amount":`+c[0]+`,"currency":"`+c[1]+`"}`)
		equal(t, c[1], s.event(t, s.signed(body)).Summary, "Payout"+c[2]+" paid")
	}
}

func listed(facts []wording.Fact) []string {
	var lines []string
	for _, fact := range facts {
		lines = append(lines, fact.Group+"/"+fact.Label+": "+fact.Value)
	}
	return lines
}

func TestFacts(t *testing.T) {
	key, rest := newSource(t, "stripe").Facts(read(t, stripeEvent("invoice.paid", `{"total":1999,"currency":"jpy","created":1700000000,
		"lines":{"data":[{"amount":500,"currency":"usd"}],"total_count":1},"paid":true,"note":null,"phone":"1700000000","client_secret":"x",
		"link":"https://example.com/a?key=x","credentials":{"user":"x"},"metadata":{"amount":"500"},"tags":["a"]}`)))
	if want := []string{"/Total: ¥1,999", "/Created: 14 Nov 2023, 22:13:20 UTC"}; !slices.Equal(listed(key), want) {
		t.Fatalf("got %q, want %q", listed(key), want)
	}
	equal(t, "time", key[1].Time.Equal(time.Unix(1700000000, 0)), true)
	want := []string{
		"/Currency: JPY", "/Paid: Yes", "/Phone: 1700000000", "/Client secret: (hidden)", "/Link: https://example.com/a?(hidden)", "/Credentials: (hidden)",
		"Lines/Total count: 1", "Lines 1/Amount: $5.00", "Lines 1/Currency: USD", "Metadata/Amount: 500", "Tags/Tags 1: a", "Event/ID: e", "Event/Type: invoice.paid",
	}
	if !slices.Equal(listed(rest), want) {
		t.Errorf("got %q\nwant %q", listed(rest), want)
	}
}

func TestFactsAreBounded(t *testing.T) {
	s := newSource(t, "generic")
	key, rest := s.Facts(read(t, batchOf(1000)))
	equal(t, "facts of a long body", len(key)+len(rest), 200)
	key, rest = s.Facts(payload.Doc{})
	equal(t, "facts of no body", len(key)+len(rest), 0)
}

func TestReferencesLinkAnOrderAcrossSenders(t *testing.T) {
	for _, c := range [][4]string{
		{"stripe", "charge.succeeded", stripeEvent("", `{"id":"ch_1","object":"charge","customer":"cus_1","metadata":{"order_id":"1234"}}`), "[order 1234 payment ch_1 customer cus_1]"},
		{"shopify", "orders/paid", `{"id":88,"name":"#1234","order_number":1234}`, "[order 1234 order 88]"},
		{"shopify", "fulfillments/create", `{"id":5,"name":"#1234.1","order_id":88}`, "[order 88 shipment 5]"},
		{"generic", "", `{"event_id":"e","orderId":1234,"user_id":0}`, "[order 1234]"},
	} {
		equal(t, c[1], fmt.Sprint(newSource(t, c[0]).references(c[1], read(t, c[2]))), c[3])
	}
}

func TestALongTextIsCut(t *testing.T) {
	s := newSource(t, "generic")
	equal(t, "summary", s.event(t, s.signed(`{"event_id":"e","text":"`+strings.Repeat("é", 301)+`"}`)).Summary, strings.Repeat("é", 299)+"…")
}

func TestSecretsReachNothingThatAViewerSees(t *testing.T) {
	const key = "sk_" + "live_hush4567hush4567"
	for _, c := range [][2]string{
		{"generic", `"text":"reset at https://example.com/reset?token=hush now"`},
		{"generic", `"text":"` + strings.Repeat("a", 275) + ` postgres://app:hush4567890123@db/main"`},
		{"generic", `"message":"login with password=hush"`},
		{"generic", `"note":"` + key + `"`},
		{"generic", `"type":"` + key + `","status":"` + key + `","order":"` + key + `"`},
		{"generic", `"type":"key.created","key":"hush"`},
		{"generic", `"name":"DB_PASSWORD","value":"hush"`},
		{"generic", `"card":{"number":"4567"},"code":"456789"`},
		{"slack", `"event":{"type":"message","text":"try ` + key + `"}`},
		{"stripe", `"type":"refund.failed","data":{"object":{"reason":"` + key + `"}}`},
	} {
		s, body := newSource(t, c[0]), `{"event_id":"e",`+c[1]+`}`
		result := s.accept(t, s.signed(body, "User-Agent: bot (https://example.com/?api_key=hush)"))
		event := result.Events[0]
		shown := fmt.Sprint(event.Type, event.Summary, redact.ShowHead(result.Head), s.references(event.Type, read(t, body)))
		if strings.Contains(shown, "hush") || strings.Contains(shown, "4567") {
			t.Errorf("%s shows %s", body, shown)
		}
	}
}
