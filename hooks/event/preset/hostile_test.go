package preset_test

import (
	"strings"
	"testing"
)

// BenchmarkWorstBodies reads bodies of 25 MiB that are made to cost the most.
func BenchmarkWorstBodies(b *testing.B) {
	fill := func(unit string) string { return strings.Repeat(unit, (25<<20-200)/len(unit)) }
	item := `{"event_id":"a","amount":"1.5","currency":"usd","x":[` + strings.Repeat("0,", 1250) + `0]}`
	for _, c := range []struct{ name, preset, before, unit, after string }{
		{"keys", "generic", `{`, `"k":0,`, `"event_id":"a"}`},
		{"blank text", "generic", `{"event_id":"a","text":"`, `\u0001`, `"}`},
		{"escaped data", "generic", `{"event_id":"a","data":{"order":"`, `\n`, `a"}}`},
		{"nested order", "generic", `{"event_id":"a","data":{"metadata":{`, `"k":0,`, `"k":0}}}`},
		{"batch", "generic", `[`, item + ",", `{"event_id":"z"}]`},
		{"form of controls", "generic", `event_id=a&text=`, "\x01", `a`},
		{"form of quotes", "generic", `event_id=a&text=`, `"`, `a`},
		{"form of separators", "twilio", `a=1`, "&", ``},
		{"brackets", "stripe", ``, `[`, ``},
		{"commits", "github", `{"ref":"a","commits":[`, `0,`, `0]}`},
		{"entries", "meta", `{"entry":[{"changes":[{"value":{`, `"k":0,`, `"k":0}}]}]}`},
		{"members", "hubspot", `[{"a":"`, `a`, `"}]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newSource(b, c.preset)
			r := s.signed("a=1", "Content-Type: "+formType, "X-GitHub-Event: push")
			r.Body = []byte(c.before + fill(c.unit) + c.after)
			if c.preset != "twilio" {
				r = s.sign(r)
			}
			b.ReportAllocs()
			for b.Loop() {
				_, _ = s.Receive(r, s.settings)
			}
		})
	}
}
