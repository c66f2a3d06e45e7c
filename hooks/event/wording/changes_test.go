package wording_test

import (
	"fmt"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func TestChangesAreWordedAsFacts(t *testing.T) {
	long := strings.Repeat("all is well ", 40)
	for _, c := range []struct{ before, after, want string }{
		{`"amount_total":4250,"currency":"usd"`, `"amount_total":5250,"currency":"usd"`, "Amount total | $42.50 | $52.50 | "},
		{`"amount":500,"currency":"jpy"`, `"amount":5000,"currency":"jpy"`, "Amount | ¥500 | ¥5,000 | "},
		{`"currency":"eur","lines":{"data":[{"amount":1}]}`, `"currency":"eur","lines":{"data":[{"amount":250}]}`, "Lines 1 › Amount | €0.01 | €2.50 | "},
		{`"currency":"usd","metadata":{"total":1}`, `"currency":"usd","metadata":{"total":2}`, "Metadata › Total | 1 | 2 | "},
		{`"created":1798243200`, `"created":1798246800`, "Created | 26 Dec 2026, 00:00:00 UTC | 26 Dec 2026, 01:00:00 UTC | "},
		{`"paid":false`, `"paid":true`, "Paid | No | Yes | "},
		{`"shipping":null`, `"shipping":{"name":"Ann","address":{"city":"Köln"}}`, "Shipping | (empty) | Name: Ann, City: Köln | "},
		{`"tags":["a"]`, `"tags":["a","b"]`, "Tags 2 |  | b | "},
		{`"a.b":{"note":"x"}`, `"a.b":{}`, "A b › Note | x |  | "},
		{`"n":1`, `"n":"1"`, "N | 1 | 1 | It came as a number, then as text."},
		{`"note":"a b"`, `"note":"a  b"`, "Note | a b | a b | They differ only in spacing, or in how they are written."},
		{`"password":"one"`, `"password":"two"`, "Password | (hidden) | (hidden) | A hidden secret changed."},
		{`"note":"` + long + `ship it"`, `"note":"` + long + `hold it"`,
			"Note | …ell all is well all is well all is well ship it | …ell all is well all is well all is well hold it | "},
	} {
		doc := func(members string) payload.Doc {
			return payload.FromValidJSON([]byte(`{"data":{"object":{` + members + `}}}`))
		}
		stripe, got := wording.Stripe(), ""
		for _, change := range stripe.Changes(doc(c.before), doc(c.after), nil, 9) {
			got += fmt.Sprintf("%s | %s | %s | %s", change.Label, change.Before.Value, change.After.Value, change.Remark)
		}
		if got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
