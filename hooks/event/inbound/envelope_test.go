package inbound_test

import (
	"strings"
	"testing"

	"onceover/hooks/event/inbound"
)

func TestAnyItemsCanBeLeftOutOfAnEnvelope(t *testing.T) {
	const text = "{\"a\":[ 1 ,\n2, 3 ],\"b\":[4],\"c\":0}"
	var places []inbound.Place
	for _, item := range "4123" {
		at := strings.IndexRune(text, item)
		places = append(places, inbound.Place{Start: at, End: at + 1})
	}
	envelope := inbound.Cut([]byte(text), places)
	for kept, want := range map[string]string{
		"1234": text,
		"234":  `{"a":[` + "\n" + `2, 3 ],"b":[4],"c":0}`,
		"13":   `{"a":[ 1 , 3 ],"b":[],"c":0}`,
		"3":    `{"a":[ 3 ],"b":[],"c":0}`,
		"1":    `{"a":[ 1  ],"b":[],"c":0}`,
		"":     `{"a":[],"b":[],"c":0}`,
	} {
		got := envelope.Fill(func(i int) []byte {
			if item := "4123"[i : i+1]; strings.Contains(kept, item) {
				return []byte(item)
			}
			return nil
		})
		if string(got) != want && (kept == "1234" || strings.Join(strings.Fields(string(got)), "") != strings.Join(strings.Fields(want), "")) {
			t.Errorf("with %q: got %q, want %q", kept, got, want)
		}
	}
}
