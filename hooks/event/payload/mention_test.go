package payload_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
)

func TestAnAddressIsFoundHoweverItIsEscapedAndNeverInsideAnother(t *testing.T) {
	for text, want := range map[string]bool{
		`ada@example.com`: true, `"To":"Ada \u003cADA@Example.com\u003e"`: true, `write to\nada@example.com.`: true,
		`?email=ada%40example.com&x`: true, `text=mail+ada%40example.com+now`: true, `next=%3Fe%3Dada%2540example.com`: true,
		`ada&#64;example.com`: true, `"{\"to\":\"ada\\u0040example.com\"}"`: true, strings.Repeat("ada ", 500) + "ada@example.com": true,
		`nevada@example.com`: false, `x.ada@example.com`: false, `bob+ada@example.com`: false, `ada@example.com.au`: false,
		`ada@example.company`: false, `bob%2Bada%40example.com`: false, ``: false,
	} {
		if got := payload.MentionOf("Ada@example.com").In([]byte(text)); got != want {
			t.Errorf("%.60s: got %t", text, got)
		}
	}
	if !payload.MentionOf("zoë+shop@example.com").In([]byte(`"zo\u00eb+shop@example.com"`)) || (payload.Mention{}).In([]byte("x")) {
		t.Error("an escaped letter is missed, or the zero Mention finds something")
	}
}

func FuzzMention(f *testing.F) {
	f.Add("ann+shop@example.com", "Dear", "thanks")
	f.Add("CUS_8x", "%40", `\u0040`)
	address := regexp.MustCompile(`^[a-zA-Z0-9][\w.+-]{0,60}(@[a-z0-9.-]{0,60}[a-z])?$`)
	f.Fuzz(func(t *testing.T, wanted, before, after string) {
		mention := payload.MentionOf(wanted)
		mention.In([]byte(before), []byte(after))
		if !address.MatchString(wanted) {
			return
		}
		for _, written := range []string{wanted, strings.ToUpper(wanted), url.QueryEscape(wanted)} {
			if text := before + ` "` + written + `" ` + after; !mention.In([]byte(text)) {
				t.Fatalf("%q is not found in %q", wanted, text)
			}
		}
	})
}
