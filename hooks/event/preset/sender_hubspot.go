package preset

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "hubspot", Title: "HubSpot", SecretLabel: "Client secret",
		Group: Work, About: "Contacts and deals",
		Setup: []string{
			"In your HubSpot app, open Auth, copy the client secret and paste it here.",
			"Open Webhooks, enter this URL as the target, and create the subscriptions that you want.",
			"HubSpot signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that HubSpot calls.",
		},
		Redelivery: "HubSpot retries 10 times in 24 hours. After that, look up the changed records in HubSpot.",

		unconfirmed: []string{
			"That only `attemptNumber` changes on a retry. It is relied on, as is a second-hand example of version 3.",
		},
		oracle:      "the tests of HubSpot's Node library",
		check:       hubspotSignature{},
		batch:       wholeBody,
		id:          []field{inBody("eventId")},
		idNote:      "`eventId` and a hash of the item",
		eventType:   []field{inBody("subscriptionType|eventType|objectType")},
		time:        inBody("occurredAt"),
		attempt:     inBody("attemptNumber"),
		retryFields: []string{"attemptNumber"},
		refine:      refineHubSpot,

		Wording: wording.HubSpot(),
	})
}

// hubspotEscapes are the only ones that HubSpot decodes in the URL before it signs.
var hubspotEscapes = strings.NewReplacer(
	"%3A", ":", "%2F", "/", "%3F", "?", "%40", "@", "%21", "!", "%24", "$",
	"%27", "'", "%28", "(", "%29", ")", "%2A", "*", "%2C", ",", "%3B", ";",
)

const (
	hubspotHeader     = "X-HubSpot-Signature-v3"
	hubspotTimeHeader = "X-HubSpot-Request-Timestamp"
	hubspotOldHeader  = "X-HubSpot-Signature"
)

// hubspotSignature is version 3 or, without that, version 1 or 2.
type hubspotSignature struct{}

func (hubspotSignature) carriers() field { return inHeader(hubspotHeader, hubspotOldHeader) }

func (hubspotSignature) String() string {
	return "HMAC-SHA256 in `" + hubspotHeader + "`, or version 1 or 2"
}

func (hubspotSignature) verify(r Request, o Options, secret string) *Refusal {
	if signature := r.Header.Get(hubspotHeader); signature != "" {
		if !matches(signature, asBase64, hubspotMAC(r, secret)) {
			return wrongURLSignature(hubspotHeader, r)
		}
		return checkAge(r.Header.Get(hubspotTimeHeader), inMilliseconds, o.tolerance(usualTolerance), r.Now)
	}
	signature := r.Header.Get(hubspotOldHeader)
	if signature == "" {
		return missingProof(inHeader(hubspotHeader))
	}
	// A plain hash can be extended without the secret, but only through padding that has NUL bytes.
	switch want, signsURL := hubspotOldHash(r, secret); {
	case bytes.IndexByte(r.Body, 0) < 0 && matches(signature, asHex, want):
		return nil
	case signsURL:
		return wrongURLSignature(hubspotOldHeader, r)
	}
	return wrongSignature(hubspotOldHeader)
}

func (hubspotSignature) sign(r *Request, _ Options, secret string) error {
	r.removeDroppedParameters()
	if r.Header.Get(hubspotOldHeader) != "" {
		hash, _ := hubspotOldHash(*r, secret)
		r.Header.Set(hubspotOldHeader, encode(asHex, hash))
	}
	r.Header.Set(hubspotTimeHeader, formatTime(inMilliseconds, r.Now))
	r.Header.Set(hubspotHeader, encode(asBase64, hubspotMAC(*r, secret)))
	return nil
}

func hubspotMAC(r Request, secret string) []byte {
	hash := newMAC(hmacSHA256, []byte(secret))
	hash.Write([]byte(r.Method + hubspotEscapes.Replace(r.URL.String())))
	hash.Write(r.Body)
	hash.Write([]byte(r.Header.Get(hubspotTimeHeader)))
	return hash.Sum(nil)
}

// hubspotOldHash is version 1 or 2, which are plain hashes and not HMACs.
func hubspotOldHash(r Request, secret string) (sum []byte, signsURL bool) {
	hash := sha256.New()
	hash.Write([]byte(secret))
	signsURL = r.Header.Get("X-Hubspot-Signature-Version") == "v2"
	if signsURL {
		hash.Write([]byte(r.Method + r.URL.String()))
	}
	hash.Write(r.Body)
	return hash.Sum(nil), signsURL
}

// refineHubSpot adds a hash of the item to eventId, which alone is not unique.
// The hash leaves out attemptNumber, which rises on each retry.
func refineHubSpot(it item, event *inbound.Event) {
	if len(it.body.Members) == 0 || len(it.body.Members) == payload.MaxIndexed {
		event.ID = ""
		return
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
}
