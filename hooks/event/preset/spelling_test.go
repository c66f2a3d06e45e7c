package preset_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"onceover/hooks/event/preset"
)

func TestHeadersLeaveInTheSendersSpelling(t *testing.T) {
	want := strings.Fields(`Content-Type Stripe-Signature User-Agent X-ACME-sig X-DocuSign-Signature-12 X-GitHub-Hook-ID
		X-Other ce-specversion svix-id`)
	header := http.Header{}
	for _, name := range want {
		header.Set(name, "1")
	}
	spelled := preset.Spelled(header, preset.Options{Header: "X-ACME-sig", TypeHeader: "user-agent"})
	equal(t, "names", strings.Join(slices.Sorted(maps.Keys(spelled)), " "), strings.Join(want, " "))
}
