package summary

import (
	"os"
	"strings"
	"testing"

	"onceover/hooks/insight/model"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

func TestALineIsBelievedOnlyIfItsEventSaysSo(t *testing.T) {
	t.Parallel()
	const order = `{"order":1234,"status":"paid","amount":1999,"currency":"usd","charge":"ch_3Mtw9","email":"mary.ann@example.com","phone":"+1 (555) 555-0123",
		"created_at":"2026-03-14T09:05:00Z","items":[{"title":"Mug","quantity":2},{"title":"Lid 750 ml","quantity":5}],"commit":"9fceb02d0ae598e95dc970b74767f19372d61af8"}`
	const large = `{"invoice":"INV-0042","total":"1042.50","currency":"EUR"}`
	for _, c := range []struct{ body, builtIn, line, objection string }{
		{order, "Order 1234 paid: $19.99", "Order 1234 was paid: $19.99", ""},
		{order, "Order 1234 paid: $19.99", "Bestellung 1234 bezahlt: 19,99 $", ""},
		{order, "Order 1234 paid: $19.99", "Order #1234 (2 products, 7 items) was paid, USD 19.99", ""},
		{order, "Order 1234 paid: $19.99", "Order ١٢٣٤ was paid on 14 March at 09:05", ""},
		{order, "Order 1234 paid: $19.99", "Charge ch_3Mtw9 for mary.ann@example.com, +1 555 555 0123, from 9fceb02", ""},
		{order, "Order 1234 paid: $19.99", "Order 1234 with a 750ml lid", ""},
		{order, "Order 1234 paid: $19.99", "Order 9876 was refunded: $1,999.00", "Order 9876"},
		{order, "Order 1234 paid: $19.99", "Order 1234 was paid: $1,999.00", "1,999.00"},
		{order, "Order 1234 paid: $19.99", "Order 1234 was paid: €19.99", "19.99"},
		{order, "Order 1234 paid: $19.99", "Order 1234 was paid: $12.34", "12.34"},
		{order, "Order 1234 paid: $19.99", "Order 123 was paid", "Order 123"},
		{order, "Order 1234 paid: $19.99", "Order ٩٨٧٦ was paid", "Order 9876"},
		{order, "Order 1234 paid: $19.99", "Order 1234 has 14 items", "14"},
		{order, "Order 1234 paid: $19.99", "Charge ch_3Mtw8 succeeded", "ch_3Mtw8"},
		{order, "Order 1234 paid: $19.99", "Paid by ann@example.com", "ann@example.com"},
		{large, "Invoice INV-0042", "Invoice INV-0042 for 1.042,50 €", ""},
		{large, "Invoice INV-0042", "Invoice INV-0042 for €1 042,5", ""},
		{large, "Invoice INV-0042", "Invoice INV-0042 for €104,250", "104,250"},
		{large, "Invoice INV-0042", "Invoice INV-0043", "Invoice INV-0043"},
		{"Backup of 12 tables done", "Text received", "12 tables were backed up", ""},
		{"Backup of 12 tables done", "Text received", "13 tables were backed up", "13"},
	} {
		got := linePrompt(model.Config{}, nil, store.Event{Type: "order.paid"}, store.Body{Line: c.builtIn, Bytes: []byte(c.body)}).Read(c.line)
		if believed := got.Problem == model.NoProblem; believed != (c.objection == "") || !strings.HasPrefix(got.Objection, c.objection) {
			t.Errorf("%s: the objection is %q, want %q", c.line, got.Objection, c.objection)
		}
	}
}

func FuzzAnyAnswerIsJudged(f *testing.F) {
	f.Add(`{"order":1234,"total":"1042.50","currency":"EUR","at":"2026-03-14"}`, "Order 1234 3 items, €1.042,50, on 14.03.2026")
	f.Fuzz(func(t *testing.T, body, line string) {
		got := linePrompt(model.Config{}, nil, store.Event{}, store.Body{Bytes: []byte(body)}).Read(line)
		if got.Problem == model.NoProblem && (got.Text == "" || got.Objection != "") {
			t.Errorf("believed: %+v", got)
		}
	})
}

// labelledLines yields the lines of testdata/lines.txt: whether each is true, and how the check read it.
func labelledLines(t *testing.T, yield func(line string, isTrue bool, got model.Reading)) {
	text, err := os.ReadFile("testdata/lines.txt")
	if err != nil {
		t.Fatal(err)
	}
	var prompt model.Prompt
	for line := range strings.Lines(string(text)) {
		switch label, rest, _ := strings.Cut(strings.TrimSpace(line), " "); label {
		case "", "#":
		case "+", "-":
			yield(rest, label == "+", prompt.Read(rest))
		default:
			var sources source.Set
			if err := sources.Replace([]store.Source{{ID: "s", Slug: "s", PresetName: label, Options: "null"}}); err != nil {
				t.Fatal(err)
			}
			eventType, body, _ := strings.Cut(rest, " ")
			stored := Read(store.EventWithBody{Type: strings.Trim(eventType, "-"), Body: store.Body{Bytes: []byte(body)}})
			stored.Body.Line, _ = stored.Line(&sources.ByID("s").Preset.Wording)
			prompt = linePrompt(model.Config{}, sources.ByID("s"), stored.Event, stored.Body)
		}
	}
}

func TestFewOfTheLabelledLinesAreMisjudged(t *testing.T) {
	t.Parallel()
	total, misjudged := map[bool]int{}, map[bool]int{}
	labelledLines(t, func(line string, isTrue bool, got model.Reading) {
		total[isTrue]++
		if isTrue != (got.Problem == model.NoProblem) {
			misjudged[isTrue]++
			t.Logf("%t, but: %s [%s]", isTrue, line, got.Objection)
		}
	})
	t.Logf("refused %d of %d true lines, and let through %d of %d false ones", misjudged[true], total[true], misjudged[false], total[false])
	if total[true]+total[false] < 100 || 10*misjudged[true] >= total[true] || 10*misjudged[false] >= total[false] {
		t.Error("a tenth or more of one kind is misjudged")
	}
}

func TestThePromptHasTheFactsFormatted(t *testing.T) {
	t.Parallel()
	body := store.Body{Bytes: []byte(`{"order_id":"77","total":"19.90","shipping_cents":450,"currency":"EUR","email":"ann@example.com"}`)}
	const want = `"facts":{"outcome":"paid","order":"77","amount":"€19.90","shipping cents":"€4.50"}`
	if got := Preview(model.Config{}, nil, store.Event{Type: "order.paid"}, body)[1].Content; !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}
