package preset_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// workSecret is what the signatures in this file are made with.
const workSecret = "a secret for tests"

func workMAC(algorithm func() hash.Hash, text string) []byte {
	mac := hmac.New(algorithm, []byte(workSecret))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func workHex(text string) string { return hex.EncodeToString(workMAC(sha256.New, text)) }

// The bodies and keys are ours. Each signature was accepted by the named library, at the time now.
func TestSignaturesThatTheSendersLibrariesAccept(t *testing.T) {
	for _, c := range []struct {
		preset, library, secret string
		request                 preset.Request
	}{
		{"linear", "@linear/sdk", workSecret, request(`{"action":"create","type":"Issue","webhookTimestamp":1772366400000}`,
			"Linear-Signature: 485761df00e10ea10b0a7bc284ecb7635bb6acf0aabe37c0795bab175137cf9d")},
		{"pagerduty", "PagerDuty/go-pagerduty", workSecret, request(`{"event":{"id":"e1","event_type":"pagey.ping"}}`,
			"X-PagerDuty-Signature: v1=00ff,v1=524f9cba038b2fe1fbcd29470a7093839aeac187b9327d3dea25374b0cb3d664")},
		{"discord", "discord-interactions", "b987bad1d2e1d4df168a6bc97ae7ce9fae081dc58afc71c84f18897e7b5e88cd", request(`{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}`,
			"X-Signature-Timestamp: 1772366400",
			"X-Signature-Ed25519: d65bed39c0029fbc1761ee40b4bf0ff7a1c3d1771d5813d37a8a14a10fd9e4d4aab4a7d190e3fc773c19590a569d3155e65e3e737f7f62a053ae2900da8b2a05")},
	} {
		t.Run(c.library, func(t *testing.T) {
			s := sourceWith(t, c.preset, c.secret)
			equal(t, "CheckSecret", s.CheckSecret(c.secret), nil)
			s.event(t, c.request)
			c.request.Body = append(c.request.Body, ' ')
			s.refuse(t, c.request, http.StatusUnauthorized, preset.KindSignature, "does not match")
		})
	}
}

// These follow each sender's description, with no code of the declarations.
func TestWorkSendersSignAsTheyDescribe(t *testing.T) {
	const (
		body    = `{"id":"1","note":"a+b & c"}`
		seconds = "1772366400"
		date    = "2026-03-01T12:00:00Z"
		nanos   = "2026-03-01T12:00:00.123456789Z"
	)
	b64, b64URL := base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString
	jwt := func(claims string) string {
		text := b64URL([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + b64URL([]byte(claims))
		return text + "." + b64URL(workMAC(sha256.New, text))
	}
	for _, c := range []struct {
		preset     string
		headers    []string
		coversBody bool
		maxAge     time.Duration
	}{
		{"jira", []string{"X-Hub-Signature: sha256=" + workHex(body)}, true, 0},
		{"sentry", []string{"Sentry-Hook-Signature: " + workHex(body)}, true, 0},
		{"grafana", []string{"X-Grafana-Alerting-Signature: " + workHex(body)}, true, 0},
		{"grafana", []string{"X-Grafana-Alerting-Signature: " + workHex(seconds+":"+body), "X-Grafana-Alerting-Timestamp: " + seconds}, true, 5 * time.Minute},
		{"grafana", []string{"Authorization: Bearer " + workSecret}, false, 0},
		{"alertmanager", []string{"Authorization: Bearer " + workSecret}, false, 0},
		{"vercel", []string{"X-Vercel-Signature: " + hex.EncodeToString(workMAC(sha1.New, body))}, true, 0},
		{"netlify", []string{"X-Webhook-Signature: " + jwt(fmt.Sprintf(`{"iss":"netlify","sha256":"%x"}`, sha256.Sum256([]byte(body))))}, true, 0},
		{"gitea", []string{"X-Gitea-Signature: " + workHex(body)}, true, 0},
		{"gitea", []string{"X-Forgejo-Signature: " + workHex(body)}, true, 0},
		{"typeform", []string{"Typeform-Signature: sha256=" + b64(workMAC(sha256.New, body))}, true, 0},
		{"calendly", []string{"Calendly-Webhook-Signature: t=" + seconds + ",v1=" + workHex(seconds+"."+body)}, true, 25 * time.Hour},
		{"docusign", []string{"X-DocuSign-Signature-1: b3RoZXI=", "X-DocuSign-Signature-2: " + b64(workMAC(sha256.New, body))}, true, 0},
		{"intercom", []string{"X-Hub-Signature: sha1=" + hex.EncodeToString(workMAC(sha1.New, body))}, true, 0},
		{"zendesk", []string{"X-Zendesk-Webhook-Signature: " + b64(workMAC(sha256.New, date+body)), "X-Zendesk-Webhook-Signature-Timestamp: " + date}, true, time.Hour},
		{"trello", []string{"X-Trello-Webhook: " + b64(workMAC(sha1.New, body+publicURL))}, true, 0},
		{"pipedrive", []string{"Authorization: Basic " + b64([]byte("crm:"+workSecret))}, false, 0},
		{"monday", []string{"Authorization: " + jwt(`{"accountId":1,"exp":`+seconds+`}`)}, false, 35 * time.Minute},
		{"telegram", []string{"X-Telegram-Bot-Api-Secret-Token: " + workSecret}, false, 0},
		{"twitch", []string{
			"Twitch-Eventsub-Message-Id: m1", "Twitch-Eventsub-Message-Timestamp: " + nanos, "Twitch-Eventsub-Message-Signature: sha256=" + workHex("m1"+nanos+body),
		}, true, 10 * time.Minute},
	} {
		t.Run(c.preset, func(t *testing.T) {
			s, r := sourceWith(t, c.preset, workSecret), request(body, c.headers...)
			s.event(t, r)
			if c.coversBody {
				s.refuse(t, request(body+" ", c.headers...), http.StatusUnauthorized, preset.KindSignature, "does not match")
			}
			if c.maxAge > 0 {
				r.Now = now.Add(c.maxAge - 2*time.Second)
				s.event(t, r)
				r.Now = now.Add(c.maxAge + 2*time.Second)
				s.refuse(t, r, http.StatusUnauthorized, preset.KindTimestamp, "clock")
			}
		})
	}
}

func TestLinearRefusesAnOldBody(t *testing.T) {
	body := fmt.Sprintf(`{"webhookTimestamp":%d}`, now.Add(-9*time.Hour).UnixMilli())
	sourceWith(t, "linear", workSecret).refuse(t, request(body, "Linear-Signature: "+workHex(body)), http.StatusUnauthorized, preset.KindTimestamp, "old")
}

func TestGrafanasTimeCannotMoveIntoTheBody(t *testing.T) {
	const signed = `1000000000:{"alerts":[]}`
	r := request(signed, "X-Grafana-Alerting-Signature: "+workHex(signed))
	sourceWith(t, "grafana", workSecret).refuse(t, r, http.StatusUnauthorized, preset.KindSignature, "Timestamp header is missing")
}

func TestGiteaSignsTheJSONInsideAForm(t *testing.T) {
	const text = `{"ref":"a b"}`
	s, form := sourceWith(t, "gitea", workSecret), "payload="+url.QueryEscape(text)
	headers := []string{"Content-Type: " + formType, "X-Gitea-Signature: " + workHex(text), "X-Hub-Signature-256: sha256=stale"}
	s.event(t, request(form, headers...))
	s.refuse(t, request(form+"&ref=other", headers...), http.StatusUnauthorized, preset.KindSignature, "does not match")
	equal(t, "the copy for GitHub's receivers", s.signOwn(t, request(form, headers...)).Header.Get("X-Hub-Signature-256"), "sha256="+workHex(text))
}

func TestZendeskTakesATriggerWithNoBody(t *testing.T) {
	s, r := sourceWith(t, "zendesk", workSecret), request("", "X-Zendesk-Webhook-Invocation-Id: 81")
	r.Method, r.URL = http.MethodGet, parseURL(publicURL+"?ticket_id=7")
	event := s.event(t, s.signOwn(t, r))
	equal(t, "event", event.ID+" "+event.Summary, "81 Trigger ran for ticket #7")
}

func TestSecretsThatTheSenderCannotHaveAreRefused(t *testing.T) {
	for name, secret := range map[string]string{
		"telegram": "5550001:a-bots-token",
		"twitch":   "too short",
		"discord":  "a bot's token",
		"zendesk":  "dGhpc19zZWNyZXRfaXNfZm9yX3Rlc3Rpbmdfb25seQ==", // from developer.zendesk.com/documentation/webhooks/verifying
	} {
		if newSource(t, name).CheckSecret(secret) == nil {
			t.Errorf("%s takes %q", name, secret)
		}
	}
}
