package preset

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func sendgrid() *Preset {
	return &Preset{
		Name: "sendgrid", Title: "SendGrid", SecretLabel: "Verification key",
		Setup: []string{
			"In SendGrid, open Settings, then Mail Settings and Event Webhooks, and create a webhook with this URL.",
			"Choose the events that you want, turn on signature verification and save.",
			"Open the webhook again, copy its verification key and paste it here.",
		},
		Redelivery:  "SendGrid retries for 24 hours. Later events cannot be sent again; look them up in Email Activity.",
		verify:      verifySendGrid,
		read:        array(identifySendGrid),
		checkSecret: func(secret string) error { _, err := sendgridKey(secret); return err },
		Wording:     wording.SendGrid(),
	}
}

// sendgridKey reads a base64 public key, with or without PEM's first and last lines.
func sendgridKey(secret string) (*ecdsa.PublicKey, error) {
	secret = strings.TrimSuffix(strings.TrimPrefix(secret, "-----BEGIN PUBLIC KEY-----"), "-----END PUBLIC KEY-----")
	if der, err := decodeBase64(strings.Join(strings.Fields(secret), "")); err == nil {
		parsed, _ := x509.ParsePKIXPublicKey(der) // On an error it is nil, which is no key either.
		if key, ok := parsed.(*ecdsa.PublicKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("this is not a public key; paste the webhook's verification key, which starts with MFkw, and not an API key")
}

// verifySendGrid checks no age, like SendGrid's own library: retries are not
// known to be signed afresh, and a replayed request holds only duplicates.
func verifySendGrid(r Request, _ Options, secret string) *Refusal {
	const header, timeHeader = "X-Twilio-Email-Event-Webhook-Signature", "X-Twilio-Email-Event-Webhook-Timestamp"
	text, timestamp := r.Header.Get(header), r.Header.Get(timeHeader)
	switch {
	case text == "":
		return badSignature("the %s header is missing; turn on signature verification for this webhook in SendGrid", header)
	case !payload.IsDigits(timestamp): // Nothing separates it from the body, so it must not take in the body's start.
		return badSignature("the %s header is missing or not a number; check that no proxy removes it", timeHeader)
	}
	key, err := sendgridKey(secret)
	if err != nil {
		return badSignature("this source's key cannot be used: %v", err)
	}
	hash := sha256.New()
	hash.Write([]byte(timestamp))
	hash.Write(r.Body)
	if signature, err := decodeBase64(text); err != nil || !ecdsa.VerifyASN1(key, hash.Sum(nil), signature) {
		return wrongSignature(header)
	}
	return nil
}

func identifySendGrid(it item) Event {
	return Event{ID: idText(it.body.Get("sg_event_id")), Type: it.body.Text("event"), HappenedAt: it.body.Time("timestamp")}
}
