package preset_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/event/preset"
)

func hmacOf(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func TestAKeyIsTakenOnlyDuringSetUp(t *testing.T) {
	const key = "made-up-key-from-the-sender"
	for name, offer := range map[string]preset.Request{"asana": request("", "X-Hook-Secret: "+key), "notion": request(`{"verification_token":"` + key + `"}`)} {
		s := sourceWith(t, name, "")
		s.refuse(t, offer, 401, preset.KindNoSecret, "for an hour")

		s.settings.SettingUp = true
		result := s.accept(t, offer)
		equal(t, "key", result.Key, key)
		equal(t, "events", len(result.Events), 0)
		equal(t, "echoed", result.Reply.Header.Get("X-Hook-Secret") == key, name == "asana")

		s.settings.Secrets = []string{key}
		equal(t, "the key of a repeated offer", s.accept(t, offer).Key, "")
		s.settings.Secrets = []string{secret}
		s.refuse(t, offer, 401, preset.KindToken, "already has its key")
	}
}

func TestAsanasHeartbeatIsNoEvent(t *testing.T) {
	r := request(`{"events":[]}`, fmt.Sprintf("X-Hook-Signature: %x", hmacOf(secret, `{"events":[]}`)))
	equal(t, "events", len(newSource(t, "asana").accept(t, r).Events), 0)
}

func TestZoomsAnswerSignsNoStrangersText(t *testing.T) {
	s := newSource(t, "zoom")
	s.settings.Secrets = []string{otherSecret, secret}
	check := func(text, key string) preset.Request {
		body := `{"event":"endpoint.url_validation","payload":{"plainToken":"` + text + `"}}`
		return request(body, fmt.Sprint("X-Zm-Request-Timestamp: ", now.Unix()), fmt.Sprintf("X-Zm-Signature: v0=%x", hmacOf(key, fmt.Sprintf("v0:%d:%s", now.Unix(), body))))
	}
	equal(t, "answer", string(s.accept(t, check("abc", secret)).Reply.Body), fmt.Sprintf(`{"encryptedToken":"%x","plainToken":"abc"}`, hmacOf(secret, "abc")))
	s.refuse(t, check("abc", "a stranger's"), 401, preset.KindSignature, "does not match")
	s.refuse(t, check("v0:1:{}", secret), 400, preset.KindUnreadable, "plainToken")
}

func TestMicrosoftGraph(t *testing.T) {
	s := newSource(t, "microsoft-graph")
	check := request("")
	check.URL.RawQuery = "validationToken=%3Cb%3E+1"
	reply := s.accept(t, check).Reply
	equal(t, "echo", string(reply.Body)+" "+reply.Header.Get("Content-Type"), "<b> 1 text/plain; charset=utf-8")

	item := func(state, more string) string {
		return `{"changeType":"updated","resource":"drive/root","clientState":"` + state + `"` + more + `}`
	}
	batch := func(items ...string) preset.Request { return request(`{"value":[` + strings.Join(items, ",") + `]}`) }
	s.refuse(t, batch(item(secret, ""), item("guess", "")), 401, preset.KindToken, "wrong")
	s.refuse(t, batch(), 401, preset.KindSignature, "no items")
	equal(t, "window with ids", s.accept(t, batch(item(secret, `,"id":"n1"`))).Window, preset.Forever)
	equal(t, "window with a look-alike", s.accept(t, batch(item(secret, `,"id":"n1"`), item(secret, ""))).Window, 0)
}

func TestATokenMayBeThePasswordOfBasicAuthentication(t *testing.T) {
	basic := func(credentials string) preset.Request {
		return request(`{"event_id":"e"}`, "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)))
	}
	for _, name := range []string{"generic", "custom", "cloudevents", "gitlab"} {
		s := newSource(t, name)
		equal(t, "kept headers", s.accept(t, basic("hook:"+secret)).Head.Headers, "Authorization: (dropped)\n")
		s.refuse(t, basic(secret+":guess"), 401, preset.KindToken, "wrong")
		s.settings.Options.Username = "app"
		s.refuse(t, basic("hook:"+secret), 401, preset.KindToken, "user name")
		signed := s.signOwn(t, request(`{}`, "Authorization: (dropped)"))
		equal(t, "signed", signed.Header.Get("Authorization"), basic("app:"+secret).Header.Get("Authorization"))
	}
}

func TestTwiliosSharedKeys(t *testing.T) {
	s := newSource(t, "twilio")
	signature := base64.StdEncoding.EncodeToString(hmacOf(secret, publicURL+"MessageSidSM1"))
	r := request("MessageSid=SM1", "Content-Type: "+formType, "X-Twilio-Signature: "+signature)
	s.accept(t, r)
	equal(t, "signed again", s.signOwn(t, r).Header.Get("X-Twilio-Signature"), signature)
	sourceWith(t, "twilio", otherSecret).refuse(t, r, 401, preset.KindSignature, "does not match")
}

func TestAStandardSecretThatIsNotDecoded(t *testing.T) {
	for _, key := range []string{"polar_whs_madeUpForTests", secret} {
		s := sourceWith(t, "standard-webhooks", key)
		equal(t, "CheckSecret", s.CheckSecret(key), nil)
		signature := "v1," + base64.StdEncoding.EncodeToString(hmacOf(key, fmt.Sprintf("m.%d.{}", now.Unix())))
		r := request("{}", "Svix-Id: m", fmt.Sprint("Svix-Timestamp: ", now.Unix()), "Svix-Signature: "+signature)
		s.accept(t, r)
		signed := s.signOwn(t, r)
		equal(t, "signed again", signed.Header.Get("Svix-Signature")+signed.Header.Get("Webhook-Signature"), signature)
	}
}

// presettest shares no code with the declarations, and uses the senders' libraries where they can sign.
func TestSignAgreesWithTheIndependentSigner(t *testing.T) {
	eachPreset(t, func(t *testing.T, s source, e example) {
		if s.Name == "sendgrid" { // ECDSA signatures are random.
			equal(t, "a public key can sign", s.CanSign(preset.Options{}, s.settings.Secrets[0]), false)
			return
		}
		equal(t, "headers", fmt.Sprint(s.signOwn(t, e.request("1", "0")).Header), fmt.Sprint(s.sign(e.request("1", "0")).Header))
	})
}

func TestSignRenewsWhatAStoredRequestHad(t *testing.T) {
	github := newSource(t, "github").signOwn(t, request("{}", "X-Hub-Signature: sha1=stale", "Cookie: (dropped)"))
	equal(t, "SHA-1 header", len(github.Header.Get("X-Hub-Signature")), len("sha1=")+40)
	equal(t, "cookie", github.Header.Get("Cookie"), "")

	standard := newSource(t, "standard-webhooks").signOwn(t, request("{}", "Onceover-Id: stable"))
	equal(t, "id", standard.Header.Get("Webhook-Id"), "stable")

	inQuery := request("{}")
	inQuery.URL.RawQuery = "a=%20&token=(dropped)&key=(dropped)&z"
	generic := sourceWith(t, "generic", "a+b")
	signed := generic.signOwn(t, inQuery)
	equal(t, "query", signed.URL.RawQuery+signed.Header.Get("Authorization"), "a=%20&token=a%2Bb&z")
	generic.key = ""
	equal(t, "an open source's query", generic.signOwn(t, inQuery).URL.RawQuery, inQuery.URL.RawQuery)

	byGet := request(`{"MessageSid":"SM1"}`)
	byGet.Method, byGet.URL.RawQuery = http.MethodGet, "MessageSid=SM1"
	twilio := newSource(t, "twilio")
	equal(t, "Twilio's id", twilio.event(t, twilio.signOwn(t, byGet)).ID, "SM1|received")
}

func TestProblems(t *testing.T) {
	for _, c := range []struct {
		preset, eventType, body string
		want                    bool
	}{
		{"stripe", "invoice.payment_failed", `{}`, true}, {"stripe", "invoice.paid", `{}`, false},
		{"github", "workflow_run.completed", `{"workflow_run":{"conclusion":"failure"}}`, true},
		{"github", "workflow_run.completed", `{"workflow_run":{"conclusion":"success"}}`, false},
		{"shopify", "subscription_billing_attempts/failure", `{}`, true}, {"paypal", "PAYMENT.SALE.DENIED", `{}`, true},
	} {
		equal(t, c.eventType, newSource(t, c.preset).IsProblem(c.eventType, read(t, c.body)), c.want)
	}
}

func TestMoneyFactsFollowTheSendersFields(t *testing.T) {
	for _, c := range [][3]string{
		{"stripe", `{"data":{"object":{"amount_total":900,"currency":"ang","status":"complete","payment_status":"unpaid"}}}`, "Payment unpaid"},
		{"stripe", `{"data":{"object":{"amount":900,"currency":"std"}}}`, "STD 9.00"},
		{"shopify", `{"token":"t","currency":"USD","presentment_currency":"JPY","total_price":"7400"}`, "Total ¥7,400"},
		{"shopify", `{"token":"t","order_number":1,"currency":"USD","presentment_currency":"JPY","total_price":"49.00"}`, "Total $49.00"},
	} {
		if key, _ := newSource(t, c[0]).Facts(read(t, c[1])); !strings.Contains(fmt.Sprint(key), c[2]) {
			t.Errorf("got %v, want %q", key, c[2])
		}
	}
}
