package preset

import (
	"net/http"
	"slices"
	"strings"
)

// A header's name has no case in HTTP, and net/http does not keep the one that it came in. But some apps look a header
// up as their sender's documents write it, so these are the names that those write otherwise than net/http.
var documentedNames = byCanonicalName(strings.Fields(`
	X-GitHub-Event X-GitHub-Delivery X-GitHub-Hook-ID X-GitHub-Hook-Installation-Target-ID
	X-GitHub-Hook-Installation-Target-Type X-GitHub-Enterprise-Host X-GitHub-Enterprise-Version X-GitHub-Event-Type
	X-Gitlab-Event-UUID X-Gitlab-Webhook-UUID X-Hook-UUID X-Request-UUID
	webhook-id webhook-timestamp webhook-signature svix-id svix-timestamp svix-signature
	X-Shopify-API-Version
	X-WC-Webhook-Source X-WC-Webhook-Topic X-WC-Webhook-Resource X-WC-Webhook-Event X-WC-Webhook-Signature
	X-WC-Webhook-ID X-WC-Webhook-Delivery-ID
	X-HubSpot-Signature X-HubSpot-Signature-v3 X-HubSpot-Signature-Version X-HubSpot-Request-Timestamp
	PAYPAL-AUTH-ALGO PAYPAL-AUTH-VERSION PAYPAL-CERT-URL PAYPAL-TRANSMISSION-ID PAYPAL-TRANSMISSION-SIG
	PAYPAL-TRANSMISSION-TIME
	X-PagerDuty-Signature X-PM-Webhook-Trace-Id X-DocuSign-AccountId HmacSignature Request-ID
	x-square-hmacsha256-signature x-paystack-signature x-vercel-signature x-xero-signature
	x-zm-signature x-zm-request-timestamp x-zm-request-id x-zm-trackingid
`))

// prefixSpellings start families of names, whose rest is in lower case or a number.
var prefixSpellings = []string{"X-DocuSign-Signature-", "ce-", "x-amz-sns-"}

func byCanonicalName(names []string) map[string]string {
	table := make(map[string]string, len(names))
	for _, name := range names {
		table[http.CanonicalHeaderKey(name)] = name
	}
	return table
}

// Spelled returns headers under the names that their senders write, or that a custom source's rules do. It is the
// last step before a request is sent, since [http.Header.Get] no longer finds those.
func Spelled(header http.Header, o Options) http.Header {
	own := byCanonicalName(slices.Concat(o.IDHeaders, []string{o.Header, o.TypeHeader, o.TimeHeader}))
	spelled := make(http.Header, len(header))
	for name, values := range header {
		spelled[spelling(name, own)] = values
	}
	return spelled
}

func spelling(name string, own map[string]string) string {
	// The client looks these up itself, and would add its own beside them.
	if slices.Contains([]string{"Authorization", "Content-Type", "Host", "User-Agent"}, name) {
		return name
	}
	for _, table := range []map[string]string{own, documentedNames} {
		if spelled, known := table[name]; known {
			return spelled
		}
	}
	for _, prefix := range prefixSpellings {
		if rest, has := strings.CutPrefix(strings.ToLower(name), strings.ToLower(prefix)); has {
			return prefix + rest
		}
	}
	return name
}
