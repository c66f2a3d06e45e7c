package preset_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// example is a made-up delivery. Putting another digit for @ gives a distinct
// event that shares every look-alike id; ~ stands for what changes on a retry.
type example struct {
	body           string
	headers        []string
	id, kind, line string
	// token is true when the check does not cover the body, and timed when it covers a timestamp.
	token, timed bool
}

var examples = map[string]example{
	"generic": {body: `{"id":7,"event_id":"e@","type":"cart.updated","text":"user added item to cart"}`, id: "e1", kind: "cart.updated", line: "user added item to cart", token: true},
	"custom":  {body: `{"event":"door.opened","room":"lab @"}`, id: "sha256:", kind: "door.opened", line: "Door opened: room lab 1", token: true},
	"stripe": {
		body: `{"id":"evt_@","type":"invoice.paid","pending_webhooks":~,"data":{"object":{"id":"in_1","number":"1234","amount_paid":1999,"currency":"usd"}}}`,
		id:   "evt_1", kind: "invoice.paid", line: "Invoice 1234 paid: $19.99", timed: true,
	},
	"github": {
		body:    `{"ref":"refs/heads/main","commits":[{},{},{}],"repository":{"full_name":"acme/site"}}`,
		headers: []string{"X-GitHub-Delivery: d@", "X-GitHub-Event: push", "X-GitHub-Hook-ID: 5"},
		id:      "d1", kind: "push", line: "3 commits pushed to main in acme/site",
	},
	"gitlab": {
		body:    `{"object_kind":"merge_request","object_attributes":{"iid":4,"action":"merge","title":"Fix the form"}}`,
		headers: []string{"Idempotency-Key: k@", "X-Gitlab-Event: Merge Request Hook", "X-Gitlab-Event-UUID: same", "X-Gitlab-Webhook-UUID: w~"},
		id:      "k1", kind: "Merge Request Hook", line: "Merge request !4 merged: Fix the form", token: true,
	},
	"shopify": {
		body:    `{"id":88,"name":"#1234","total_price":"1999.00","currency":"JPY"}`,
		headers: []string{"X-Shopify-Webhook-Id: w@", "X-Shopify-Event-Id: same", "X-Shopify-Topic: orders/paid"},
		id:      "w1", kind: "orders/paid", line: "Order #1234 paid: ¥1,999",
	},
	"slack": {
		body: `{"token":"t","type":"event_callback","event_id":"Ev@","event":{"type":"message","user":"U1","channel":"C1","text":"hello"}}`,
		id:   "Ev1", kind: "message", line: "Message by U1 in C1: hello", timed: true,
	},
	"standard-webhooks": {
		body: `{"type":"user.created","data":{"id":"u1","name":"Front desk"}}`, headers: []string{"Webhook-Id: msg_@"},
		id: "msg_1", kind: "user.created", line: "User created: Front desk", timed: true,
	},
	"twilio": {
		body: "MessageSid=SM@&MessageStatus=delivered&To=%2B15550100", headers: []string{"Content-Type: " + formType},
		id: "SM1|delivered", kind: "message.delivered", line: "Message to +15550100 delivered",
	},
	"sendgrid": {body: `[{"sg_event_id":"s@","sg_message_id":"same","event":"open","email":"buyer"}]`, id: "s1", kind: "open", line: "Email opened by buyer"},
	"paddle": {
		body: `{"event_id":"evt_@","notification_id":"ntf_~","event_type":"transaction.paid","data":{"currency_code":"EUR","details":{"totals":{"total":"1999"}}}}`,
		id:   "evt_1", kind: "transaction.paid", line: "Payment of €19.99 received", timed: true,
	},
	"hubspot": {
		body: `[{"eventId":100,"subscriptionType":"deal.creation","attemptNumber":~,"objectId":@}]`,
		id:   "100|sha256:", kind: "deal.creation", line: "Deal 1 created", timed: true,
	},
	"woocommerce": {
		body: `{"id":9,"total":"@9.50","currency":"GBP"}`, headers: []string{"X-WC-Webhook-Topic: order.updated", "X-WC-Webhook-Delivery-ID: same"},
		id: "sha256:", kind: "order.updated", line: "Order 9 updated: £19.50",
	},
	"bitbucket": {
		body: `{"pullrequest":{"id":2,"title":"Fix the form"}}`, headers: []string{"X-Request-UUID: r@", "X-Hook-UUID: same", "X-Event-Key: pullrequest:fulfilled"},
		id: "r1", kind: "pullrequest:fulfilled", line: "Pull request #2 merged: Fix the form",
	},
	"meta": {
		body: `{"entry":[{"id":"same","changes":[{"field":"messages","value":{"messages":[{"id":"wamid.@","from":"15550100","type":"text","text":{"body":"hello"}}]}}]}]}`,
		id:   "wamid.1", kind: "messages", line: "WhatsApp text message from 15550100: hello",
	},
	"cloudevents": {
		body:    `{"specversion":"1.0","id":"same","source":"/shop/@","type":"com.example.order.shipped","data":{"order_id":1234}}`,
		headers: []string{"Content-Type: application/cloudevents+json"},
		id:      "/shop/1|same", kind: "com.example.order.shipped", line: "Order shipped: order 1234", token: true,
	},
}

func (e example) request(event, attempt string) preset.Request {
	fill := strings.NewReplacer("@", event, "~", attempt)
	var headers []string
	for _, header := range e.headers {
		headers = append(headers, fill.Replace(header))
	}
	return request(fill.Replace(e.body), headers...)
}

// firstPresets returns those of release 1, whose ids must never change and which presettest signs independently.
func firstPresets() []*preset.Preset {
	return slices.DeleteFunc(preset.All(), func(p *preset.Preset) bool { return examples[p.Name].body == "" })
}

func eachPreset(t *testing.T, test func(*testing.T, source, example)) {
	t.Helper()
	equal(t, "presets", len(firstPresets()), len(examples))
	for _, p := range firstPresets() {
		t.Run(p.Name, func(t *testing.T) { test(t, newSource(t, p.Name), examples[p.Name]) })
	}
}

func refusedAsForged(t *testing.T, s source, e example, r preset.Request) {
	t.Helper()
	kind := preset.KindSignature
	if e.token {
		kind = preset.KindToken
	}
	s.refuse(t, r, http.StatusUnauthorized, kind, ";")
}

func TestARetryHasTheSameIDAndADistinctEventAnother(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		first := s.event(t, s.sign(e.request("1", "0")))
		if first.ID != e.id && (!strings.HasSuffix(e.id, ":") || !strings.HasPrefix(first.ID, e.id)) {
			t.Errorf("got the id %q, want %q", first.ID, e.id)
		}
		equal(t, "type", first.Type, e.kind)
		equal(t, "summary", first.Summary, e.line)
		equal(t, "flag", first.Flag, "")

		later := e.request("1", "3")
		later.Now = now.Add(time.Hour)
		retry := s.event(t, s.sign(later))
		equal(t, "the retry's id", retry.ID, first.ID)
		equal(t, "the retry's fingerprint", retry.Fingerprint, first.Fingerprint)
		equal(t, "a distinct event has the same id", s.event(t, s.sign(e.request("2", "0"))).ID == first.ID, false)
	})
}

func TestForgedRequestsAreRefused(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		refusedAsForged(t, s, e, e.request("1", "0"))
		refusedAsForged(t, s, e, sourceWith(t, s.Name, otherSecret).sign(e.request("1", "0")))
		if !e.token {
			r := s.sign(e.request("1", "0"))
			r.Body[3] ^= 1
			refusedAsForged(t, s, e, r)
		}
	})
}

func TestTimestampsExpire(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		r := s.sign(e.request("1", "0"))
		s.settings.Secrets = append(sourceWith(t, s.Name, otherSecret).settings.Secrets, s.settings.Secrets...)
		for _, side := range []time.Duration{1, -1} {
			r.Now = now.Add(side * 300 * time.Second)
			s.accept(t, r)
			r.Now = now.Add(side * 301 * time.Second)
			if e.timed {
				s.refuse(t, r, http.StatusUnauthorized, preset.KindTimestamp, "clock")
			} else {
				s.accept(t, r)
			}
		}
	})
}

func TestBothSecretsWorkDuringARotation(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		previous := sourceWith(t, s.Name, otherSecret)
		s.settings.Secrets = append(s.settings.Secrets, previous.settings.Secrets...)
		equal(t, "current", s.accept(t, s.sign(e.request("1", "0"))).Secret, 0)
		equal(t, "previous", s.accept(t, previous.sign(e.request("1", "0"))).Secret, 1)
	})
}

func TestOnlyGenericAndCustomMayBeOpen(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		equal(t, "open with a secret", s.IsOpen(s.settings), false)
		s.settings.Secrets = append(s.settings.Secrets, "")
		refusedAsForged(t, s, e, e.request("1", "0"))

		s.settings.Secrets = []string{""}
		open := s.Name == "generic" || s.Name == "custom"
		equal(t, "open", s.IsOpen(s.settings), open)
		if open {
			s.accept(t, e.request("1", "0"))
		} else {
			s.refuse(t, s.sign(e.request("1", "0")), http.StatusUnauthorized, preset.KindNoSecret, s.SecretLabel)
		}
	})
}

func TestOtherMethodsAreRefused(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		r := s.sign(e.request("1", "0"))
		r.Method = http.MethodDelete
		s.refuse(t, r, http.StatusMethodNotAllowed, preset.KindMethod, "POST")
	})
}

func TestTheHeadIsKeptWithoutCredentials(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		r := e.request("1", "0")
		r.Header.Set("Cookie", "session=private")
		r.Header.Set("X-Original-Uri", "/webhook?t="+s.settings.Secrets[0])
		r.Header["X-Unheard-Of"] = []string{"one", "two"}
		head := s.accept(t, s.sign(r)).Head
		for _, banned := range []string{"private", secret, s.settings.Secrets[0]} {
			equal(t, "keeps "+banned, strings.Contains(string(head.Append(nil)), banned), false)
		}
		equal(t, "method", head.Method, http.MethodPost)
		equal(t, "any other header", strings.Join(head.Header()["X-Unheard-Of"], " "), "one two")
	})
}

func TestABatchAndItsEnvelopeMakeTheBodyAgain(t *testing.T) {
	for name, body := range map[string]string{
		"generic":  "\xef\xbb\xbf [ {\"event_id\":1} ,\r\n{\"event_id\":1}]\n",
		"sendgrid": `[{"sg_event_id":"a"},1,"1"]` + "\r\n",
		"meta":     `{"entry":[{"changes":[{"value":{"statuses":[{"id":"s"}],"contacts":[{"wa_id":"1"}],"messages":[{"id":"m"}]}}]},{"id":"2"}]}`,
	} {
		s := newSource(t, name)
		result := s.accept(t, s.signed(body))
		equal(t, name, string(result.Envelope.Fill(func(i int) []byte { return result.Events[i].Body })), body)
		equal(t, name+" keeps an item twice", strings.Contains(string(result.Envelope), string(result.Events[0].Body)), false)
	}
}

func TestAnAuthenticRequestIsNeverThrownAway(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, _ example) {
		if s.Name == "generic" {
			s.refuse(t, s.signed("not JSON"), http.StatusBadRequest, preset.KindUnreadable, "JSON")
			return
		}
		for _, body := range []string{"", "not JSON", `{"id":"evt_1"`, strings.Repeat("[", 201) + strings.Repeat("]", 201)} {
			event := s.event(t, s.signed(body))
			equal(t, "flag", event.Flag, preset.FlagUnreadable)
			equal(t, "body", string(event.Body), body)
			equal(t, "the retry's id", s.event(t, s.signed(body)).ID, event.ID)
			equal(t, "another body has the same id", s.event(t, s.signed(body+"x")).ID == event.ID, false)
		}
		// The rest have no id to miss, or cannot be signed without one.
		if !strings.Contains("custom twilio woocommerce standard-webhooks", s.Name) {
			equal(t, "flag", s.event(t, s.signed(`{"a":1}`)).Flag, preset.FlagNoID)
		}
	})
}

func TestTheSignatureCoversTheRawBytes(t *testing.T) {
	s, body := newSource(t, "stripe"), "{ \"n\":2.50,  \"id\":\"evt_9\",\"s\":\"na\\u00efve <i>\" }\n"
	r := s.signed(body)
	equal(t, "body", string(s.event(t, r).Body), body)
	r.Body = bytes.Replace(r.Body, []byte("  "), []byte(" "), 1)
	s.refuse(t, r, http.StatusUnauthorized, preset.KindSignature, "Stripe-Signature")
}
