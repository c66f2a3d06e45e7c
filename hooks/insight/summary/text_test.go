package summary

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"onceover/hooks/insight/model"
	"onceover/hooks/store"
)

func promptOf(line, body string) string {
	return Preview(model.Config{}, nil, store.Event{}, store.Body{Line: line, Bytes: []byte(body), ContentType: "application/x-www-form-urlencoded"})[1].Content
}

func TestFieldsAreMaskedByKey(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`{"Password":"x","apiKey":7,"card":{"cvc":"123","number":"1111 2222","last4":"4242"}}`:  `{"Password":"[secret]","apiKey":"[secret]","card.cvc":"[secret]","card.number":"[card]","card.last4":"4242"}`,
		`{"credentials":{"user":"jo","list":["a"]}}`:                                            `{"credentials":"[secret]"}`,
		`{"customerEmail":"jo at example","email":{"subject":"Hi"},"email_verified":true}`:      `{"customerEmail":"[email]","email.subject":"Hi","email_verified":true}`,
		`{"billing_phone":5555550123,"phones":["1"],"phone":{"number":"2","type":"home"}}`:      `{"billing_phone":"[phone]","phones.0":"[phone]","phone.number":"[phone]","phone.type":"home"}`,
		`{"meta":[{"key":"_phone","value":"555"},{"key":"colour","value":"red"}]}`:              `{"meta.0.key":"_phone","meta.0.value":"[phone]","meta.1.key":"colour","meta.1.value":"red"}`,
		`{"from":"15555550123","contacts":[{"wa_id":"15555550123"}]}`:                           `{"from":"[phone]","contacts.0.wa_id":"[phone]"}`,
		`{"jo@example.com":"bounced","number":4242424242424242,"user_id":"jo@example.com"}`:     `{"[email]":"bounced","number":"[card]","user_id":"[email]"}`,
		`{"order":{"number":"555-555-0123","id":4242424242424242},"amount":"4242424242424242"}`: `{"order.number":"555-555-0123","order.id":4242424242424242,"amount":"4242424242424242"}`,
		`{"meta":[{"value":"red","key":"colour"},{"value":"hunter","name":"password"}]}`:        `{"meta.0.value":"red","meta.0.key":"colour","meta.1.value":"[secret]","meta.1.name":"password"}`,
		`{"headers":[["Accept","text"],["X-Api-Key","abc"]]}`:                                   `{"headers.0.0":"Accept","headers.0.1":"text","headers.1.0":"X-Api-Key","headers.1.1":"[secret]"}`,
		`{"authorization":{"code":"A1","order_id":7,"amount":{"value":"19.99"}}}`:               `{"authorization.code":"[secret]","authorization.order_id":7,"authorization.amount.value":"19.99"}`,
		`{"token_amount":"199.99","note":"Paid 199.99","secret":{"total":"a b"}}`:               `{"token_amount":"199.99","note":"Paid 199.99","secret":"[secret]"}`,
		`{"orders":{"1234":{"status":"paid","note":null}}}`:                                     `{"orders.1234.status":"paid"}`,
		`From=%2B15555550123&Body=mail+jo%40example.com`:                                        `{"From":"[phone]","Body":"mail [email]"}`,
		`<order><password>hunter</password></order>`:                                            `{"order.password":"[secret]"}`,
	} {
		if got := gjson.Get(promptOf("", body), "fields").Raw; got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestTheHintIsMaskedToo(t *testing.T) {
	t.Parallel()
	prompt := promptOf("Order 7 for jo@example.com, 5555550123", `{"order":7,"mobile":"5555550123"}`)
	if got := gjson.Get(prompt, "built_in_line").Str; got != "Order 7 for [email], [phone]" {
		t.Error(got)
	}
}

func TestAValueThatTheHintCutShortIsLeftOut(t *testing.T) {
	t.Parallel()
	const body = `{"password":"correct-horse-7"}`
	for line, want := range map[string]string{
		"Please write to joanna.smith@exam…":    "Please write to …",
		"Order 7, paid with 4242 4242 4242 42…": "Order 7, paid with …",
		"Signed in with correct-hor… (web)":     "Signed in with … (web)",
		"注文が支払われ…":                              "注文が支払われ…",
	} {
		if got := gjson.Get(promptOf(line, body), "built_in_line").Str; got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestAHugePayloadKeepsItsTellingFields(t *testing.T) {
	t.Parallel()
	var body strings.Builder
	body.WriteString(`{"items":[`)
	for i := range 30_000 {
		fmt.Fprintf(&body, `{"name":"Item %d","image_url":"https://shop.example/%d.png"},`, i, i)
	}
	body.WriteString(`{}],"settings":{`)
	for i := range 2000 {
		fmt.Fprintf(&body, `"option%d":"on",`, i)
	}
	body.WriteString(`"x":1},"order":{"total":"19.99","status":"paid"}}`)
	prompt := promptOf("A line", body.String())
	fields := gjson.Get(prompt, "fields").Map()
	if len(prompt) > promptBytes || fields["order.total"].Str != "19.99" || fields["items.0.name"].Str != "Item 0" || strings.Contains(prompt, "png") {
		t.Error(prompt)
	}
	if got := int(gjson.Get(prompt, "fields_left_out").Int()) + len(fields); got < 30_000 || got > 62_003 {
		t.Errorf("%d fields are accounted for", got)
	}
}

func TestRepeatedValuesDoNotCrowdOutTheRest(t *testing.T) {
	t.Parallel()
	var body strings.Builder
	for i := range 200 {
		fmt.Fprintf(&body, `"set%d":{"currency":"USD"},`, i)
	}
	prompt := promptOf("", `{`+body.String()+`"line_items":[{"title":"Blue mug"}]}`)
	if !strings.Contains(prompt, "Blue mug") || !strings.Contains(prompt, "USD") {
		t.Error(prompt)
	}
}

func TestFieldsUnderAHugeKeyOrDeepDownAreLeftOut(t *testing.T) {
	t.Parallel()
	list := "[" + strings.Repeat("1,", 999) + "1]"
	prompt := promptOf("", `{"`+strings.Repeat("k", 4000)+`":`+list+`,"deep":`+strings.Repeat("[", 100)+list+strings.Repeat("]", 100)+`,"a":1}`)
	if !strings.HasSuffix(prompt, `"fields":{"a":1},"fields_left_out":2000}`) {
		t.Error(prompt)
	}
}

func TestAnyEventGivesOneBoundedJSONObject(t *testing.T) {
	t.Parallel()
	text := rapid.Custom(func(t *rapid.T) string {
		part := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"}}`, `\`, "\xff", "😀", "7", "password=", "a@b.co "})).Draw(t, "part")
		return strings.Repeat(part, rapid.SampledFrom([]int{1, 1, 100}).Draw(t, "times"))
	})
	for seed := range 60 {
		body, _ := json.Marshal(rapid.MapOfN(text, rapid.SliceOfN(text, 0, 3), 0, 6).Example(seed))
		if seed%5 == 0 {
			body = []byte(text.Example(seed))
		}
		m, _ := readMaterial(nil, store.Event{Type: text.Example(seed + 1)}, store.Body{Line: text.Example(seed + 2), Bytes: body})
		for _, size := range []int{promptBytes, promptBytes / 9} {
			data := m.data(size)
			if len(data) > size || !json.Valid([]byte(data)) || !utf8.ValidString(data) || len(gjson.Parse(data).Map()) != 4 {
				t.Fatalf("seed %d, size %d: %s", seed, size, data)
			}
		}
		line := clean(text.Example(seed), maxLine)
		if utf8.RuneCountInString(line) > maxLine || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("seed %d: %q", seed, line)
		}
	}
}

func TestAnAnswerBecomesOneCleanLine(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		"  Order paid.\r\n":                                 "Order paid.",
		"<think>hm\n\nhm</think>\n\nOrder paid.":            "Order paid.",
		"hm</think>more</THINK>Order paid.":                 "Order paid.",
		"<think>The order was paid, so":                     "",
		"<think>hm</think>":                                 "",
		`"Order paid."`:                                     "Order paid.",
		"“Jo's order paid.”":                                "Jo's order paid.",
		`"Mug" was added to "Gifts"`:                        `"Mug" was added to "Gifts"`,
		"**Summary:** \"Order paid.\"":                      "Order paid.",
		"Here is the summary:\n\n- Order paid.\n\nEnjoy!":   "Order paid.",
		"```text\nOrder paid.\n```":                         "Order paid.",
		"Order 7\nwas paid.":                                "Order 7 was paid.",
		"\x1b[31mOrder\x00 \u202epa\u00adid\U000e0041.\x07": "Order paid.",
		"<b>Order</b> paid":                                 "<b>Order</b> paid",
		"-5% on order 7":                                    "-5% on order 7",
		`"..."`:                                             "",
		strings.Repeat("1234567 ", 100):                     strings.Repeat("1234567 ", 36) + "1234567…",
		strings.Repeat("注", 400):                            strings.Repeat("注", 299) + "…",
	} {
		if got := clean(answer, maxLine); got != want {
			t.Errorf("%q\n got %q\nwant %q", answer, got, want)
		}
	}
}

func TestALineMayHoldOnlyItsEventsLinks(t *testing.T) {
	t.Parallel()
	prompt := linePrompt(model.Config{}, nil, store.Event{}, store.Body{Bytes: []byte(`{"url":"https:\/\/shop.example.com\/orders\/12","site":"example.org.uk"}`)})
	for line, want := range map[string]bool{
		"See https://shop.example.com/orders/12.":  true,
		"An order at Shop.Example.com (paid)":      true,
		"Changed main.go and Node.js":              true,
		"See https://shop.example.com/orders/1":    false,
		"See https://shop.example.co":              false,
		"See https://shop.example.com@example.net": false,
		"See [the order](HTTP://example.net/x)":    false,
		"See www.example.test":                     false,
		"See example.test/login":                   false,
		"Sign in at ample.com or so":               false,
		"Sign in at example.org":                   false,
	} {
		if got := prompt.Read(line).Problem == model.NoProblem; got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}
