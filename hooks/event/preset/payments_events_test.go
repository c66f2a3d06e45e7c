package preset_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/event/wording"
)

// changedExample delivers an example with pairs of old and new text replaced in its body.
func changedExample(t *testing.T, name, eventType string, pairs ...string) (source, preset.Result) {
	t.Helper()
	p, _ := preset.Find(name)
	s := exampleSource(t, p)
	r, ok := p.Example(preset.Example{Type: eventType, Number: 1001, Now: now})
	changed := strings.NewReplacer(pairs...).Replace(string(r.Body))
	if !ok || len(pairs) > 0 && changed == string(r.Body) {
		t.Fatalf("%s has no example %q with %q", name, eventType, pairs)
	}
	r.Body = []byte(changed)
	return s, s.accept(t, s.signOwn(t, r))
}

func TestPaymentAndMailEventsThatLookAlike(t *testing.T) {
	for _, c := range []struct {
		name, what, old, changed string
		merges                   bool
	}{
		{"adyen", "a retry with a new date", "2026-03-01", "2026-03-02", true},
		{"adyen", "a changed outcome", `"success":"true"`, `"success":"false"`, false},
		{"adyen", "the capture of the same payment", "AUTHORISATION", "CAPTURE", false},
		{"adyen", "another amount", "4900", "4800", false},
		{"bigcommerce", "the same data a moment later", fmt.Sprint(now.Unix()), fmt.Sprint(now.Unix() + 1), false},
		{"bigcommerce", "the same data in another scope", "order/created", "order/updated", false},
		{"bigcommerce", "another store", "stores/example", "stores/other", false},
		{"xero", "a retry in another batch", `Sequence":1`, `Sequence":9`, true},
		{"xero", "a second update", "30.120", "30.121", false},
		{"xero", "another organisation", "0a9f-1", "0a9f-2", false},
		{"mailgun", "the same id on another day", fmt.Sprint(now.Unix(), ".25"), fmt.Sprint(now.Unix()+86400, ".25"), false},
		{"postmark", "another event under one trace", `"Delivery"`, `"Open"`, false},
		{"mandrill", "a second event of one email", fmt.Sprint(now.Unix()), fmt.Sprint(now.Unix() + 1), false},
		{"mailchimp", "subscribing again", "59%3A30", "59%3A31", false},
		{"lemon-squeezy", "another event of one order", "order_created", "order_refunded", false},
		{"paystack", "another event of one payment", "charge.success", "charge.dispute.create", false},
	} {
		t.Run(c.name+"/"+c.what, func(t *testing.T) {
			_, first := changedExample(t, c.name, "")
			_, second := changedExample(t, c.name, "", c.old, c.changed)
			equal(t, "merges", first.Events[0].ID == second.Events[0].ID, c.merges)
			equal(t, "window", second.Window, preset.Forever)
		})
	}
}

func TestPaymentEventsThatCannotBeToldApartAreAllKept(t *testing.T) {
	for _, c := range []struct {
		name, eventType string
		window          time.Duration
	}{
		{"mollie", "payment.changed (classic)", 0}, {"mollie", "payment-link.paid", preset.Forever},
		{"paystack", "refund.pending", 0}, {"paystack", "charge.success", preset.Forever},
	} {
		_, result := changedExample(t, c.name, c.eventType)
		equal(t, c.eventType, result.Window, c.window)
	}
}

func TestEachPaymentSendersMinorUnits(t *testing.T) {
	for _, c := range []struct{ name, from, to, want string }{
		{"adyen", "EUR", "JPY", "¥4,900"}, {"adyen", "EUR", "KWD", "KWD 4.900"}, {"adyen", "EUR", "IDR", "IDR 4,900"},
		{"adyen", "EUR", "ISK", "ISK 49 "}, {"adyen", "EUR", "CLP", "CLP 49 "}, {"adyen", "EUR", "HUF", "HUF 49"},
		{"checkout", "GBP", "ISK", "ISK 6,400"}, {"checkout", "GBP", "CLP", "CLP 64 "}, {"checkout", "GBP", "BHD", "BHD 6.400"},
		{"razorpay", "INR", "JPY", "¥49,900"}, {"chargebee", "USD", "JPY", "¥12,000"}, {"paystack", "NGN", "XOF", " 5,000 "},
	} {
		_, result := changedExample(t, c.name, "", c.from, c.to)
		if line := strings.Join(strings.Fields(result.Events[0].Summary), " "); !strings.Contains(line, c.want) {
			t.Errorf("%s in %s: %q lacks %q", c.name, c.to, line, c.want)
		}
	}
}

func TestPaymentAndMailProblemsAndReferences(t *testing.T) {
	for name, c := range map[string]struct {
		reference string
		problems  []string
	}{
		"square":        {"order 1001", []string{"payment.created", "dispute.created"}},
		"adyen":         {"order 1001", []string{"AUTHORISATION (refused)", "AUTHORISATION (a test)", "REFUND (failed)", "CHARGEBACK"}},
		"mollie":        {"payment link pl_1", nil},
		"razorpay":      {"checkout order_1001", []string{"payment.failed", "subscription.halted"}},
		"checkout":      {"order 1001", []string{"payment_declined", "dispute_evidence_required"}},
		"lemon-squeezy": {"order 1001", []string{"subscription_payment_failed"}},
		"chargebee":     {"invoice 1001", []string{"payment_failed"}},
		"gocardless":    {"payment PM1001", []string{"payments.failed"}},
		"paystack":      {"payment ord-1001", []string{"transfer.failed"}},
		"bigcommerce":   {"order 1001", []string{"store/order/statusUpdated"}},
		"xero":          {"invoice 7c1e-1001", nil},
		"mailgun":       {"message m1001@mail.example.com", []string{"failed"}},
		"postmark":      {"message message-1", []string{"Bounce"}},
		"mandrill":      {"message m1001", []string{"hard_bounce"}},
		"mailchimp":     {"email reader1001@example.com", []string{"unsubscribe"}},
	} {
		for i, eventType := range newSource(t, name).ExampleTypes() {
			s, result := changedExample(t, name, eventType)
			event := result.Events[0]
			doc := read(t, string(event.Body))
			equal(t, name+" "+eventType+" is a problem", s.IsProblem(event.Type, doc), slices.Contains(c.problems, eventType))
			references := s.references(event.Type, doc)
			if i == 0 && (len(references) == 0 || references[0].String() != c.reference) {
				t.Errorf("%s refers to %v, want %s first", name, references, c.reference)
			}
		}
	}
}

func TestAFailedAdyenEventOfAnyCodeReadsAsFailed(t *testing.T) {
	for _, code := range []string{"CAPTURE", "CANCELLATION", "SOMETHING_NEW"} {
		_, result := changedExample(t, "adyen", "AUTHORISATION (refused)", "AUTHORISATION", code)
		if line := result.Events[0].Summary; !strings.Contains(line, "€49.00 failed") {
			t.Errorf("%s reads %q", code, line)
		}
	}
}

func TestPaymentSendersGetTheAnswerThatTheyNeed(t *testing.T) {
	for name, want := range map[string]string{"adyen": "[accepted]", "xero": "", "bigcommerce": ""} {
		_, result := changedExample(t, name, "")
		equal(t, name, fmt.Sprint(result.Reply.Status, string(result.Reply.Body)), "200"+want)
	}
	xero := newSource(t, "xero")
	intent := request(`{"events":[],"firstEventSequence":0,"lastEventSequence":0,"entropy":"ABC"}`)
	result := xero.accept(t, xero.signOwn(t, intent))
	equal(t, "events and answer", fmt.Sprint(len(result.Events), result.Reply.Status, len(result.Reply.Body)), "0 200 0")
	xero.refuse(t, sourceWith(t, "xero", otherSecret).signOwn(t, intent), http.StatusUnauthorized, preset.KindSignature, "does not match")
}

func TestMailSendersCanTestTheURLBeforeItHasASecret(t *testing.T) {
	for name, method := range map[string]string{"mandrill": http.MethodHead, "mailchimp": http.MethodGet} {
		r := request("")
		r.Method = method
		equal(t, name, sourceWith(t, name, "").accept(t, r).Reply.Status, http.StatusOK)
	}
	mandrill, wellKnown := newSource(t, "mandrill"), sourceWith(t, "mandrill", "test-webhook")
	batch := func(events string) preset.Request {
		return wellKnown.signOwn(t, request("mandrill_events="+url.QueryEscape(events), "Content-Type: "+formType))
	}
	equal(t, "events", len(mandrill.accept(t, batch("[]")).Events), 0)
	mandrill.refuse(t, batch(`[{"event":"send"}]`), http.StatusUnauthorized, preset.KindSignature, "does not match")
}

func TestUnsignedMollieAndMailchimpWebhooksNeedTheToken(t *testing.T) {
	for name, body := range map[string]string{"mollie": "id=tr_1", "mailchimp": "type=profile"} {
		s, r := newSource(t, name), request(body, "Content-Type: "+formType)
		s.refuse(t, r, http.StatusUnauthorized, preset.KindSignature, "missing")
		r.URL = parseURL(publicURL + "?token=" + otherSecret)
		s.refuse(t, r, http.StatusUnauthorized, preset.KindToken, "wrong")
		r.URL = parseURL(publicURL + "?token=" + secret)
		s.event(t, r)
	}
}

func TestTheWrongKindOfPaymentKeyIsNamed(t *testing.T) {
	for name, c := range map[string][2]string{
		"paystack": {"pk_test_1", "public key"}, "mollie": {"test_" + strings.Repeat("a", 30), "API key"}, "adyen": {"AQE-an-API-key", "not hex"},
	} {
		if err := newSource(t, name).CheckSecret(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
}

func TestAnAmountGivenAsAValueIsMoneyInTheFacts(t *testing.T) {
	for name, want := range map[string]string{"adyen": "€49.00", "mollie": "€24.50", "square": "$27.50", "razorpay": "₹499.00", "chargebee": "$120.00"} {
		s, result := changedExample(t, name, "")
		key, _ := s.Facts(read(t, string(result.Events[0].Body)))
		if !slices.ContainsFunc(key, func(f wording.Fact) bool { return f.Label == "Amount" && f.Value == want }) {
			t.Errorf("%s has %v, want the amount %s", name, key, want)
		}
	}
}
