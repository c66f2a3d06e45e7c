package preset

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func hubspot() *Preset {
	return &Preset{
		Name: "hubspot", Title: "HubSpot", SecretLabel: "Client secret",
		Setup: []string{
			"In your HubSpot app, open Auth, copy the client secret and paste it here.",
			"Open Webhooks, enter this URL as the target, and create the subscriptions that you want.",
			"HubSpot signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that HubSpot calls.",
		},
		Redelivery:  "HubSpot retries 10 times in 24 hours. After that, look up the changed records in HubSpot.",
		verify:      verifyHubSpot,
		read:        array(identifyHubSpot),
		retryFields: []string{"attemptNumber"},
		Wording:     wording.HubSpot(),
	}
}

// hubspotEscapes are the only ones that HubSpot decodes in the URL before it signs.
var hubspotEscapes = strings.NewReplacer(
	"%3A", ":", "%2F", "/", "%3F", "?", "%40", "@", "%21", "!", "%24", "$",
	"%27", "'", "%28", "(", "%29", ")", "%2A", "*", "%2C", ",", "%3B", ";",
)

func verifyHubSpot(r Request, _ Options, secret string) *Refusal {
	const header = "X-HubSpot-Signature-v3"
	signature, timestamp := r.Header.Get(header), r.Header.Get("X-Hubspot-Request-Timestamp")
	if signature == "" {
		return verifyOldHubSpot(r, secret)
	}
	hash := hmac.New(sha256.New, []byte(secret))
	hash.Write([]byte(r.Method + hubspotEscapes.Replace(r.URL.String())))
	hash.Write(r.Body)
	hash.Write([]byte(timestamp))
	if !matches(signature, decodeBase64, hash.Sum(nil)) {
		return wrongURLSignature(header, r)
	}
	return checkAge(timestamp, time.Millisecond, r.Now)
}

// verifyOldHubSpot checks versions 1 and 2, which are plain hashes and not HMACs.
func verifyOldHubSpot(r Request, secret string) *Refusal {
	const header = "X-HubSpot-Signature"
	signature := r.Header.Get(header)
	if signature == "" {
		return missingSignature(header + "-v3")
	}
	hash := sha256.New()
	hash.Write([]byte(secret))
	signsURL := r.Header.Get("X-Hubspot-Signature-Version") == "v2"
	if signsURL {
		hash.Write([]byte(r.Method + r.URL.String()))
	}
	hash.Write(r.Body)
	// A plain hash can be extended without the secret, but only through padding that has NUL bytes.
	switch {
	case bytes.IndexByte(r.Body, 0) < 0 && matches(signature, hex.DecodeString, hash.Sum(nil)):
		return nil
	case signsURL:
		return wrongURLSignature(header, r)
	}
	return wrongSignature(header)
}

// identifyHubSpot adds a hash of the item to eventId, which alone is not unique.
// The hash leaves out attemptNumber, which rises on each retry.
func identifyHubSpot(it item) Event {
	event := Event{
		Type: it.body.Text("subscriptionType|eventType|objectType"), HappenedAt: it.body.Time("occurredAt"),
		Retry: retryNote(it.body.Text("attemptNumber"), 0),
	}
	if len(it.body.Members) == 0 || len(it.body.Members) == payload.MaxIndexed {
		return event
	}
	var fields []string
	for _, m := range it.body.Members {
		if m.Key != "attemptNumber" {
			fields = append(fields, m.Key+"\x00"+m.Raw)
		}
	}
	slices.Sort(fields)
	event.ID = hashID(event.Type, []byte(strings.Join(fields, "\x00")))
	if id := it.body.Text("eventId"); id != "" {
		event.ID = joinID(id, event.ID)
	} else {
		event.Flag = FlagNoID
	}
	return event
}
