package redact_test

import (
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

func TestFurtherKeysAreHiddenWhereverTheyAre(t *testing.T) {
	const hidden = redact.Hidden
	for text, want := range map[string]string{
		`{"a":"word","b":["word"]}`:                       `{"a":"word","b":["word"]}`,
		`{"a":[{"WORD" : {"x":1}}],"w\u006frd":7,"n":1}`:  `{"a":[{"WORD" : "` + hidden + `"}],"w\u006frd":"` + hidden + `","n":1}`,
		`{"m":"{\"word\":\"x\",\"n\":1}"}`:                `{"m":"{\"word\":\"` + hidden + `\",\"n\":1}"}`,
		`{"note":"say quince-4141","word":"quince-4141"}`: `{"note":"say ` + hidden + `","word":"` + hidden + `"}`,
	} {
		if got := string(redact.Keys(payload.FromValidJSON([]byte(text)), []string{"word"}).JSON()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
