package payload_test

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
)

// The standard decoder is the judge of our own scanner.
func FuzzFields(f *testing.F) {
	for _, seed := range []string{`1`, `"a"`, `[[],{},[null,{"":[true, -1.50e3 ]}],"\\"]`, "{ \"a\\n\" : {\"b\":{} , \"c\":\"\\ud800\xff é\"},\"a\":[0]}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		doc, err := payload.Read(body, "")
		if err != nil {
			return
		}
		var got, want []string
		for field := range doc.Fields() {
			got = append(got, fmt.Sprintf("%q %q", field.Path, field.Value))
		}
		decoder := jsontext.NewDecoder(bytes.NewReader(doc.JSON()), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for decoder.PeekKind() != 0 {
			parent, read := decoder.StackIndex(decoder.StackDepth())
			token, _ := decoder.ReadToken()
			if kind := token.Kind(); !strings.ContainsRune("{}[]", rune(kind)) && (parent != '{' || read%2 == 1) {
				value := token.String()
				if kind == 'n' {
					value = ""
				}
				want = append(want, fmt.Sprintf("%q %q", slices.Collect(decoder.StackPointer().Tokens()), value))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
