package preset_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

func (s source) handshake(t *testing.T, r preset.Request) *preset.Reply {
	t.Helper()
	result := s.accept(t, r)
	if len(result.Events) > 0 || result.Reply == nil || result.Reply.Status != http.StatusOK {
		t.Fatalf("got %+v, want a 200 and no event", result)
	}
	return result.Reply
}

func at(r preset.Request, method, address string) preset.Request {
	r.Method, r.URL = method, parseURL(address)
	return r
}

func ids(result preset.Result) string {
	var list []string
	for _, event := range result.Events {
		list = append(list, event.ID)
	}
	return strings.Join(list, " ")
}

func TestCheckSecret(t *testing.T) {
	for _, c := range [][3]string{
		{"stripe", "sk_test_abc", "API key"}, {"github", "a\nb", "line break"}, {"sendgrid", "SG.abc", "not a public key"},
		{"standard-webhooks", "whsec_!", "not base64"}, {"standard-webhooks", "whsec_", "not base64"},
		{"standard-webhooks", "whpk_YWJj", "Ed25519"}, {"standard-webhooks", "whsk_YWJj", "private key"},
	} {
		if err := newSource(t, c[0]).CheckSecret(c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
	eachPreset(t, func(t *testing.T, s source, _ example) {
		equal(t, "a good secret", s.CheckSecret(s.settings.Secrets[0]), nil)
		equal(t, "no secret", s.CheckSecret(""), nil)
	})
}

func TestOneOfSeveralSignaturesIsEnough(t *testing.T) {
	for name, c := range map[string]struct{ header, before, after string }{
		"stripe": {"Stripe-Signature", "v1=00,", ",v1=zz,v0=11"}, "paddle": {"Paddle-Signature", "h1=00;", ";h1=11"},
		"standard-webhooks": {"Webhook-Signature", "v1,AAAA ", " v2,x"},
	} {
		s := newSource(t, name)
		r := s.signed(`{}`)
		r.Header.Set(c.header, c.before+r.Header.Get(c.header)+c.after)
		s.accept(t, r)
	}
}

func TestWhenItHappenedAndWhetherItIsATest(t *testing.T) {
	stripe, shopify := newSource(t, "stripe"), newSource(t, "shopify")
	event := stripe.event(t, stripe.signed(`{"id":"e","created":1700000000,"livemode":false}`))
	equal(t, "Stripe", fmt.Sprint(event.HappenedAt.Unix(), event.Test), "1700000000 true")
	event = stripe.event(t, stripe.signed(`{"id":"e","object":"v2.core.event","created":"2026-03-01T13:00:00+01:00","livemode":true}`))
	equal(t, "a thin event", event.HappenedAt.Equal(now) && !event.Test, true)
	equal(t, "an early time", stripe.event(t, stripe.signed(`{"id":"e","created":200}`)).HappenedAt.Unix(), 200)
	event = shopify.event(t, shopify.signed(`{}`, "X-Shopify-Test: true", "X-Shopify-Triggered-At: "+now.Format(time.RFC3339)))
	equal(t, "Shopify", event.HappenedAt.Equal(now) && event.Test, true)
}

func TestRetryNotes(t *testing.T) {
	for _, c := range []struct {
		preset, body, want string
		headers            []string
	}{
		{"slack", `{}`, "retry 2 (http_timeout)", []string{"X-Slack-Retry-Num: 2", "X-Slack-Retry-Reason: http_timeout"}},
		{"bitbucket", `{}`, "", []string{"X-Attempt-Number: 1"}},
		{"bitbucket", `{}`, "retry 1", []string{"X-Attempt-Number: 2"}},
		{"hubspot", `[{"attemptNumber":3}]`, "retry 3", nil},
	} {
		s := newSource(t, c.preset)
		equal(t, c.preset, s.event(t, s.signed(c.body, c.headers...)).Retry, c.want)
	}
}

func TestGitHubFormMode(t *testing.T) {
	s, body := newSource(t, "github"), "payload=%7B%22action%22%3A%22closed%22%7D"
	event := s.event(t, s.signed(body, "Content-Type: "+formType, "X-GitHub-Event: issues", "X-GitHub-Delivery: d"))
	equal(t, "type and body", event.Type+" "+string(event.Body), "issues.closed "+body)
}

func TestGitLabSigningToken(t *testing.T) {
	s, r := newSource(t, "gitlab"), newSource(t, "standard-webhooks").signed(`{}`, "Webhook-Id: k")
	equal(t, "id", s.event(t, r).ID, "k")
	r.Header.Set("Webhook-Id", "other")
	s.refuse(t, r, 401, preset.KindSignature, "does not match")
}

func TestShopifyEventsHeaders(t *testing.T) {
	s := newSource(t, "shopify")
	signature := s.signed(`{}`).Header.Get("X-Shopify-Hmac-Sha256")
	event := s.event(t, request(`{}`, "Shopify-Hmac-Sha256: "+signature, "Shopify-Webhook-Id: w", "Shopify-Topic: Product", "Shopify-Action: update"))
	equal(t, "id and summary", event.ID+" "+event.Summary, "w Product updated")
}

func TestSvixHeadersAndEd25519(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	s := sourceWith(t, "standard-webhooks", "whpk_"+base64.StdEncoding.EncodeToString(private[ed25519.SeedSize:]))
	signature := base64.StdEncoding.EncodeToString(ed25519.Sign(private, fmt.Appendf(nil, "m.%d.{}", now.Unix())))
	r := request(`{}`, "Svix-Id: m", fmt.Sprint("Svix-Timestamp: ", now.Unix()), "Svix-Signature: v1a,"+signature)
	equal(t, "id", s.event(t, r).ID, "m")
	r.Header.Set("Webhook-Id", "other")
	s.refuse(t, r, 401, preset.KindSignature, "does not match")

	// Anyone may know the public key, so it must not work as an HMAC secret.
	forger := sourceWith(t, "standard-webhooks", strings.TrimPrefix(s.key, "whpk_"))
	s.refuse(t, forger.signed(`{}`), 401, preset.KindSignature, "does not match")
}

func TestSlackHandshakeAndCommands(t *testing.T) {
	s, challenge := newSource(t, "slack"), `{"type":"url_verification","challenge":"abc"}`
	equal(t, "answer", string(s.handshake(t, s.signed(challenge)).Body), "abc")
	s.refuse(t, request(challenge), 401, preset.KindSignature, "missing")
	s.handshake(t, request("ssl_check=1&token=t"))
	s.handshake(t, request("token=t&ssl_check=1"))
	s.event(t, s.signed("ssl_check=1&command=%2Fdeploy", "Content-Type: "+formType))

	result := s.accept(t, s.signed("token=t&command=%2Fdeploy&trigger_id=1.2", "Content-Type: "+formType))
	equal(t, "command", ids(result)+" "+result.Events[0].Summary, "1.2 Command /deploy used")
	equal(t, "answer", len(result.Reply.Body), 0)
}

func TestWooCommercePing(t *testing.T) {
	s := sourceWith(t, "woocommerce", "a&amp;b")
	s.handshake(t, request("webhook_id=31"))
	for _, body := range []string{"webhook_id=", "webhook_id=31&a=1", "webhook_id=x"} {
		s.refuse(t, request(body), 401, preset.KindSignature, "missing")
	}
	s.event(t, s.signed(`{"id":1}`))
}

func TestTwilio(t *testing.T) {
	s := newSource(t, "twilio")
	r := s.signed("MessageSid=SM1&MessageStatus=sent", "Content-Type: "+formType)
	result := s.accept(t, r)
	equal(t, "id", ids(result), "SM1|sent")
	equal(t, "TwiML", result.Reply.Header.Get("Content-Type") == "text/xml" && strings.HasSuffix(string(result.Reply.Body), "<Response/>"), true)
	s.accept(t, at(r, "POST", "https://inbox.example.com:443/webhook/shop"))
	s.refuse(t, at(r, "POST", "http://inbox.example.com/webhook/shop?token="+secret), 401, preset.KindSignature, "ONCEOVER_PUBLIC_URL")

	event := s.event(t, s.sign(at(request(""), "GET", publicURL+"?MessageSid=SM2&SmsStatus=received&Body=hi")))
	equal(t, "by GET", event.ID+" "+read(t, string(event.Body)).Get("Body").Str, "SM2|received hi")

	r = s.sign(at(request(`{"a":1}`), "POST", fmt.Sprintf("%s?bodySHA256=%x", publicURL, sha256.Sum256([]byte(`{"a":1}`)))))
	s.accept(t, r)
	r.Body = []byte(`{"a":2}`)
	s.refuse(t, r, 401, preset.KindSignature, "bodySHA256")

	r = s.signed("")
	r.Body = []byte(`{"a":"%"}`)
	s.refuse(t, r, 401, preset.KindSignature, "does not cover")
}

func TestSendGridBatchesOverlap(t *testing.T) {
	s := newSource(t, "sendgrid")
	first, second := s.accept(t, s.signed(`[{"sg_event_id":"a"},{"sg_event_id":"b"}]`+"\r\n")), s.accept(t, s.signed(`[{"sg_event_id":"b"},{"sg_event_id":"c"}]`))
	equal(t, "ids", ids(first)+" "+ids(second), "a b b c")
	equal(t, "b's fingerprint", first.Events[1].Fingerprint, second.Events[0].Fingerprint)
}

func TestOldHubSpotSignatures(t *testing.T) {
	s := newSource(t, "hubspot")
	signed := func(version, covered, body string) preset.Request {
		return request(body, "X-HubSpot-Signature-Version: "+version, fmt.Sprintf("X-HubSpot-Signature: %x", sha256.Sum256([]byte(secret+covered+body))))
	}
	s.accept(t, signed("v1", "", `{}`))
	s.accept(t, signed("v2", "POST"+publicURL, `{}`))
	s.refuse(t, signed("v2", "", `{}`), 401, preset.KindSignature, "does not match")
	s.refuse(t, signed("v1", "", "{}\x80\x00\x00more"), 401, preset.KindSignature, "does not match")
	s.accept(t, at(s.sign(at(request(`{}`), "POST", publicURL+"?a=b:c%20")), "POST", publicURL+"?a=b%3Ac%20"))
}

func TestMeta(t *testing.T) {
	s := newSource(t, "meta")
	challenge := func(token string) preset.Request {
		return at(request(""), "GET", publicURL+"?hub.mode=subscribe&hub.challenge=42&hub.verify_token="+token)
	}
	s.refuse(t, challenge(""), 401, preset.KindToken, "no verify token")
	s.settings.Options.VerifyToken = "word"
	s.refuse(t, challenge(secret), 401, preset.KindToken, "wrong")
	equal(t, "answer", string(s.handshake(t, challenge("word")).Body), "42")

	result := s.accept(t, s.signed(`{"entry":[{"changes":[{"value":{"messages":[{"id":"m"}],"statuses":[{"id":"m","status":"sent"},{"id":"m","status":"read"}]}}]},
		{"messaging":[{"message":{"mid":"n"}}]}]}`))
	equal(t, "ids", ids(result), "m m|sent m|read n")
	equal(t, "summary", result.Events[2].Summary, "WhatsApp message read")

	result = s.accept(t, s.signed(`{"entry":[{"messaging":[{"message":{"mid":"n"}},{"message":{"mid":"n","is_deleted":true}}]},
		{"standby":[{"message":{"mid":"o"}}]},{"id":"7","changed_fields":["name"]}]}`))
	equal(t, "a deletion and other entries", strings.HasPrefix(ids(result), "n n|deleted o sha256:"), true)

	change := func(time string) string {
		return s.event(t, s.signed(`{"entry":[{"id":"1","time":`+time+`,"changes":[{"field":"name"}]}]}`)).ID
	}
	equal(t, "one change at two times has one id", change("1") == change("2"), false)
}

func TestCloudEvents(t *testing.T) {
	s := newSource(t, "cloudevents")
	event := s.event(t, s.signed("", "Ce-Id: caf%C3%A9", `Ce-Source: "/shop"`, "Ce-Type: door.opened"))
	equal(t, "binary", event.ID+" "+event.Summary+event.Flag, "/shop|café Door opened")

	batch := request(`[{"source":"/shop","id":"café"},{"source":"/b","id":"1"}]`, "Content-Type: Application/CloudEvents-Batch+JSON")
	equal(t, "batch", ids(s.accept(t, at(batch, "POST", publicURL+"?access_token="+secret))), "/shop|café /b|1")

	reply := s.handshake(t, at(request("", "WebHook-Request-Origin: events.example.com"), "OPTIONS", publicURL))
	equal(t, "origin", reply.Header.Get("WebHook-Allowed-Origin"), "events.example.com")
}
