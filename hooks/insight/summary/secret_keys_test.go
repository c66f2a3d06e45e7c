package summary_test

import (
	"fmt"
	"strings"
	"testing"

	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
)

func TestASourcesOwnSecretKeysAreInNoPrompt(t *testing.T) {
	body := store.Body{Bytes: []byte(`{"title":"Kettle sold","voucher":"plum tree"}`)}
	for _, keys := range [][]string{nil, {"voucher"}} {
		body.SecretKeys = keys
		prompt := fmt.Sprint(summary.Preview(configOf(), nil, store.Event{Type: "sale"}, body))
		if !strings.Contains(prompt, "Kettle sold") || strings.Contains(prompt, "plum tree") != (keys == nil) {
			t.Errorf("with the keys %q: %s", keys, prompt)
		}
	}
}
