package preset

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"time"

	"onceover/hooks/wording"
)

func slack() *Preset {
	return &Preset{
		Name: "slack", Title: "Slack", SecretLabel: "Signing secret",
		Setup: []string{
			"In your Slack app's settings, open Basic Information, copy the signing secret and save it here first.",
			"Open Event Subscriptions, turn them on and enter this URL. Slack checks it at once.",
			"Subscribe to the events that you want, and reinstall the app if Slack asks.",
		},
		Redelivery: "Slack retries three times in about 6 minutes, and hourly for a day if Delayed Events is on. Later events cannot be sent again.",
		handshake:  answerSlackCertificateCheck,
		verify:     verifySlack,
		read:       readSlack,
		Wording:    wording.Slack(),
	}
}

// answerSlackCertificateCheck answers the unsigned form with which Slack tests a slash command's certificate.
func answerSlackCertificateCheck(r Request, _ Settings) (*Reply, *Refusal) {
	if len(r.Body) > 256 {
		return nil, nil
	}
	form, err := url.ParseQuery(string(r.Body))
	form.Del("token")
	if err == nil && form.Encode() == "ssl_check=1" {
		return textReply(""), nil
	}
	return nil, nil
}

func verifySlack(r Request, _ Options, secret string) *Refusal {
	signature, timestamp := r.Header.Get("X-Slack-Signature"), r.Header.Get("X-Slack-Request-Timestamp")
	switch {
	case signature == "":
		return missingSignature("X-Slack-Signature")
	case timestamp == "":
		return missingSignature("X-Slack-Request-Timestamp")
	}
	signature, ok := strings.CutPrefix(signature, "v0=")
	if !ok || !matches(signature, hex.DecodeString, mac(sha256.New, secret, "v0:"+timestamp+":", r.Body)) {
		return wrongSignature("X-Slack-Signature")
	}
	return checkAge(timestamp, time.Second, r.Now)
}

func readSlack(p *Preset, r Request, _ Options) (Result, *Refusal) {
	doc, err := r.read()
	if doc.Get("type").Str == "url_verification" {
		return Result{Reply: textReply(doc.Get("challenge").Str)}, nil
	}
	result := p.whole(r, doc, err, identifySlack)
	// Slack would show our usual JSON to whoever typed the command or pressed the button.
	if doc.Get("trigger_id").Exists() {
		result.Reply = textReply("")
	}
	return result, nil
}

func identifySlack(it item) Event {
	event := Event{ID: it.body.Text("event_id|trigger_id"), Type: it.body.Text("event.type|type"), HappenedAt: it.body.Time("event_time")}
	if event.Type == "" && it.body.Text("command") != "" {
		event.Type = "slash_command"
	}
	return event
}
