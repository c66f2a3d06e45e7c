package preset_test

import (
	"net/http"
	"net/url"
	"testing"

	"onceover/hooks/event/preset"
)

func TestEachTryOfAQuestionHasOneIDAndEachStepItsOwn(t *testing.T) {
	read := func(name, query, body string, header ...string) preset.Result {
		p, _ := preset.Find(name)
		r := preset.Request{Method: http.MethodPost, URL: &url.URL{RawQuery: query}, Header: http.Header{}, Body: []byte(body), Now: now}
		for i := 0; i < len(header); i += 2 {
			r.Header.Set(header[i], header[i+1])
		}
		result, refusal := p.Preview(r, preset.Options{})
		if refusal != nil {
			t.Fatal(refusal.Message)
		}
		return result
	}
	id := func(r preset.Result) string { return r.Events[0].ID }
	call := func(query, token string) preset.Result {
		return read("twilio", query, "CallSid=CA1&CallStatus=in-progress&Digits=1",
			"Content-Type", "application/x-www-form-urlencoded", "I-Twilio-Idempotency-Token", token)
	}
	equal(t, "a call's retry", id(call("", "a")), id(call("", "a")))
	equal(t, "its next step", id(call("", "a")) != id(call("", "b")) && id(call("step=1", "")) != id(call("step=2", "")), true)
	equal(t, "what release 2 called it", call("", "a").Events[0].SharedID, id(call("", "")))

	hook := func(webhookID string) preset.Result {
		return read("standard-webhooks", "", `{"metadata":{"uuid":"u1","name":"send-sms"},"sms":{"otp":"561166"}}`, "Webhook-Id", webhookID)
	}
	equal(t, "Supabase's retry", id(hook("msg_1")), id(hook("msg_2")))
	equal(t, "its question", hook("msg_1").Question.Name, "Supabase auth hooks")
	equal(t, "a batch's", read("generic", "", `[{"event_id":"a"}]`).Question, nil)
}

func TestNoFallbackThatCouldPassForAYesIsASuccess(t *testing.T) {
	for _, name := range []string{"stripe", "shopify", "standard-webhooks", "custom", "generic", "twilio"} {
		p, _ := preset.Find(name)
		q := p.Questions()[0]
		equal(t, name, !q.FallbackIsFinal() && q.Fresh == 0, true)
	}
}
