package preset_test

import (
	"fmt"
	"strings"
	"testing"
)

// filler gives about size bytes of members like those of real events.
func filler(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, `"part_%d":{"id":"item_0123456789abcdef","amount":1999,"active":true,"note":null,"url":"https://example.com/items/%d"},`, i, i)
	}
	return text.String()
}

func BenchmarkReceive(b *testing.B) {
	deep := strings.Repeat(`{"data":`, 198) + "{" + filler(25<<20-4000) + `"a":1}` + strings.Repeat("}", 198)
	for _, c := range []struct {
		name, preset, body string
		headers            []string
	}{
		{"generic 1 KB", "generic", `{"event_id":"e",` + filler(900) + `"text":"user added item to cart"}`, nil},
		{"generic 1 KB without text", "generic", `{"event_id":"e",` + filler(900) + `"type":"cart.updated"}`, nil},
		{"stripe 10 KB", "stripe", `{"id":"e","data":{"object":{` + filler(10_000) + `"number":"1234","amount_paid":1999,"currency":"usd"}},"type":"invoice.paid"}`, nil},
		{
			"github 10 KB", "github", `{"action":"opened","pull_request":{"number":7,"title":"Fix the form",` + filler(10_000) + `"updated_at":"2026-03-01T12:00:00Z"},"repository":{"full_name":"acme/site"}}`,
			[]string{"X-GitHub-Event: pull_request", "X-GitHub-Delivery: d"},
		},
		{"batch of 10000", "generic", batchOf(10_000), nil},
		{"25 MiB 200 deep", "generic", `{"event_id":"e",` + deep[1:], nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newSource(b, c.preset)
			r := s.signed(c.body, append(c.headers, "Content-Type: application/json", "User-Agent: bench")...)
			b.SetBytes(int64(len(c.body)))
			b.ReportAllocs()
			for b.Loop() {
				if _, refusal := s.Receive(r, s.settings); refusal != nil {
					b.Fatal(refusal)
				}
			}
		})
	}
}
