package preset

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"onceover/hooks/wording"
)

// maxEd25519Tries bounds the work that a stranger can ask for: each try hashes the whole body.
const maxEd25519Tries = 4

func standardWebhooks() *Preset {
	return &Preset{
		Name: "standard-webhooks", Title: "Standard Webhooks or Svix", SecretLabel: "Signing secret",
		Setup: []string{
			"In the sender's webhook settings, add an endpoint with this URL.",
			"Paste its signing secret, which starts with whsec_, or its public key, which starts with whpk_.",
		},
		Redelivery:  "Most of these senders retry for a day or more. After that, resend or recover the failed messages from the endpoint's page.",
		verify:      verifyStandard,
		read:        single(identifyStandard),
		checkSecret: func(secret string) error { _, err := standardKey(secret); return err },
		Wording:     wording.Usual(),
	}
}

// standardKey decodes a shared secret or an Ed25519 public key.
func standardKey(secret string) ([]byte, error) {
	if strings.HasPrefix(secret, "whsk_") {
		return nil, errors.New("this is the sender's private key; paste the public key, which starts with whpk_")
	}
	text, public := strings.CutPrefix(secret, "whpk_")
	key, err := decodeBase64(strings.TrimPrefix(text, "whsec_"))
	switch {
	case err != nil || len(key) == 0:
		return nil, errors.New("the secret is not base64; copy all of it, starting with whsec_ or whpk_")
	case public && len(key) != ed25519.PublicKeySize:
		return nil, errors.New("this is not a whole Ed25519 public key; copy all of it, starting with whpk_")
	}
	return key, nil
}

// standardHeader reads Webhook-Id or Svix-Id, and so on. The id that is verified
// and the id that is stored both come from here, so they cannot differ.
func standardHeader(header http.Header, name string) string {
	return cmp.Or(header.Get("Webhook-"+name), header.Get("Svix-"+name))
}

func verifyStandard(r Request, _ Options, secret string) *Refusal {
	id, timestamp, signatures := standardHeader(r.Header, "Id"), standardHeader(r.Header, "Timestamp"), standardHeader(r.Header, "Signature")
	switch {
	case signatures == "":
		return missingSignature("webhook-signature")
	case id == "":
		return missingSignature("webhook-id")
	case timestamp == "":
		return missingSignature("webhook-timestamp")
	}
	key, err := standardKey(secret)
	if err != nil {
		return badSignature("this source's secret cannot be used: %v", err)
	}
	matchesAny := matchesV1
	if strings.HasPrefix(secret, "whpk_") {
		matchesAny = matchesV1a
	}
	if !matchesAny(signatures, key, id+"."+timestamp+".", r.Body) {
		return wrongSignature("webhook-signature")
	}
	return checkAge(timestamp, time.Second, r.Now)
}

func matchesV1(signatures string, key []byte, prefix string, body []byte) bool {
	want := mac(sha256.New, string(key), prefix, body)
	for entry := range strings.FieldsSeq(signatures) {
		if signature, ok := strings.CutPrefix(entry, "v1,"); ok && matches(signature, decodeBase64, want) {
			return true
		}
	}
	return false
}

func matchesV1a(signatures string, key []byte, prefix string, body []byte) bool {
	message, tries := slices.Concat([]byte(prefix), body), 0
	for entry := range strings.FieldsSeq(signatures) {
		text, ok := strings.CutPrefix(entry, "v1a,")
		if !ok {
			continue
		}
		if signature, err := decodeBase64(text); err == nil && ed25519.Verify(key, message, signature) {
			return true
		}
		if tries++; tries == maxEd25519Tries {
			break
		}
	}
	return false
}

func identifyStandard(it item) Event {
	return Event{ID: standardHeader(it.header, "Id"), Type: it.body.Text(usualTypePaths), HappenedAt: it.body.Time(usualTimePaths), Test: isUsualTest(it.body)}
}
