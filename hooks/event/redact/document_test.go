package redact_test

import (
	"encoding/json/jsontext"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

var documents = map[string]string{
	`{"pin":1234,"token":null,"auth":true,"token_amount":"1.50"}`:             `{"pin":"(hidden)","token":null,"auth":true,"token_amount":"1.50"}`,
	`[{"value":{"pw":"a"}, "id":7,"name":"token"},{"value":1,"name":"size"}]`: `[{"value":"(hidden)", "id":7,"name":"token"},{"value":1,"name":"size"}]`,
	`{"authorization":{"code":"A1","amount":{"value":"19.99"}}}`:              `{"authorization":{"code":"(hidden)","amount":{"value":"19.99"}}}`,
	`{"text":"Use 482913","id":"14829130","otp":"482913"}`:                    `{"text":"Use (hidden)","id":"14829130","otp":"(hidden)"}`,
	`{"token_name":"deploy-2026","text":"Made deploy-2026"}`:                  `{"token_name":"(hidden)","text":"Made deploy-2026"}`,
	`{"secret":["]\"}"],"tags":["token","x"],"rows":[[],["token"]]}`:          `{"secret":"(hidden)","tags":["token","x"],"rows":[[],["token"]]}`,
	`{"text":"a\n{\"pw\":\"b\",\"n\":1}"}`:                                    `{"text":"a\n{\"pw\":\"(hidden)\",\"n\":1}"}`,
	`"password=a"`:                                                            `"password=(hidden)"`,
	`7`:                                                                       `7`,
}

func TestDocHidesSecretsAndKeepsTheRest(t *testing.T) {
	for text, want := range documents {
		if got := string(redact.Doc(read(t, text)).JSON()); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAFileInAFormCanWithholdItsBody(t *testing.T) {
	for content, want := range map[string]bool{secretTexts[0]: true, "\x89PNG\x00": true, "a plain note": false} {
		form := "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\n\r\n" + content + "\r\n--b--\r\n"
		if b := payload.ReadBody([]byte(form), "multipart/form-data; boundary=b"); !b.Readable || redact.HasSecret(b) != want {
			t.Errorf("%q: want %t", content, want)
		}
	}
}

func FuzzDoc(f *testing.F) {
	for text := range documents {
		f.Add(text)
	}
	for _, text := range secretTexts {
		f.Add(quoted(text))
	}
	f.Add(`{"a":1,"` + strings.Repeat(`key \" `, 60) + `":2}`)
	f.Add(`{"a":1,"` + strings.Repeat(`key `, 65) + `":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		b := body(text)
		safe := redact.Doc(b.Doc).JSON()
		if !jsontext.Value(safe).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			t.Fatalf("%q became %q", text, safe)
		}
		if page, _ := redact.Show(b, 1000); string(safe) != string(b.Doc.JSON()) && !redact.HasSecret(b) {
			t.Fatalf("%q can be downloaded, but shows as %q", text, page)
		}
		redact.Diff(body(`{}`).Doc, b.Doc, nil, 9)
		for field := range redact.Excerpt(b).Fields() {
			if slices.ContainsFunc(field.Path, func(key string) bool { return utf8.RuneCountInString(key) > 256 }) {
				t.Fatalf("a key of %q is not cut", text)
			}
		}
	})
}

var ordinaryValues = []string{
	"Blue mug", "19.99", "2026-12-25T19:35:34+01:00", "jo@example.com", "gid://shopify/Order/820982911946154508",
	"https://shop.example/products/blue-mug?variant=12", "Please leave the parcel at the back door, it is open until six.", "sk-8",
}

var ordinaryKeys = []string{"id", "total_price", "created_at", "email", "admin_graphql_api_id", "landing_site", "note", "sku"}

func TestOrdinaryTextCostsNoAllocation(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() {
		for i, value := range ordinaryValues {
			if redact.HideSecrets(value) != value || redact.IsSecretKey(ordinaryKeys[i]) {
				t.Errorf("%s: %s is hidden", ordinaryKeys[i], value)
			}
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// Work that grew with the square of the length would take hours on these.
func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	for _, unit := range []string{"sk-", "eyJ-", "a://", "a=", "&a", "<a", "name:\"", "token is [", "<pw> ", "Bearer ", "-----BEGIN ", "<pw>1</pw>", "pw: a "} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		if got := redact.HideSecrets(text); got != text && !strings.Contains(got, redact.Hidden) {
			t.Errorf("%q became %.40q", unit, got)
		}
	}
}

func BenchmarkHideSecrets(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		redact.HideSecrets(ordinaryValues[i%len(ordinaryValues)])
	}
}

func BenchmarkIsSecretKey(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		redact.IsSecretKey(ordinaryKeys[i%len(ordinaryKeys)])
	}
}

func BenchmarkFields(b *testing.B) {
	var item []string
	for i, key := range ordinaryKeys {
		item = append(item, quoted(key)+":"+quoted(ordinaryValues[i]))
	}
	order := body(`{"token":"b1946ac92492d234","items":[` + strings.Repeat("{"+strings.Join(item, ",")+"},", 21) + `{}]}`)
	for name, pass := range map[string]func(){
		"hiding alone": func() { redact.Doc(order.Doc) },
		"with leaves":  func() { redact.Fields(order.Doc)(func(payload.Field) bool { return true }) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(order.Bytes)))
			for b.Loop() {
				pass()
			}
		})
	}
}
