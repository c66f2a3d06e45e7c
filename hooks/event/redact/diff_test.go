package redact_test

import (
	"slices"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

func body(text string) payload.Body { return payload.ReadBody([]byte(text), "") }

func read(t *testing.T, body string) payload.Doc {
	t.Helper()
	doc, err := payload.Read([]byte(body), "")
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestDiff(t *testing.T) {
	before := read(t, `{"try":1,"same":"é","status":"trial","n":1,"gone":{"x":[1]},"auth":{"user":"a"},"shape":{"token":"s1"},"list":[1]}`)
	after := read(t, `{"same":"\u00e9","try":2,"status":"paid","n":"1","auth":{"user":"b"},"shape":5,"list":[1,""],"new":{"apiKey":"s2"}}`)
	hidden := `"` + redact.Hidden + `"`
	want := [][3]string{
		{"status", `"trial"`, `"paid"`}, {"n", "1", `"1"`}, {"gone.x.0", "1", ""}, {"auth", hidden, hidden},
		{"shape", `{"token":` + hidden + `}`, "5"}, {"list.1", "", `""`}, {"new.apiKey", "", hidden},
	}
	diff := func(limit int) (got [][3]string) {
		for _, c := range redact.Diff(before, after, []string{"try"}, limit) {
			got = append(got, [3]string{strings.Join(c.Path, "."), c.Before.Raw, c.After.Raw})
		}
		return got
	}
	if got := diff(20); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if got := diff(2); !slices.Equal(got, want[:2]) {
		t.Errorf("with a limit of 2: got %q", got)
	}
}
