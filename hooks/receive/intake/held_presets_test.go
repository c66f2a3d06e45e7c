package intake

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// Holding drops credentials, which must never take away what a preset's check needs.
func TestEveryPresetsHeldRequestPassesWithTheRightSecret(t *testing.T) {
	t.Parallel()
	holder := &Holder{store: storetest.New(t).Store}
	for _, kind := range preset.All() {
		options := kind.Complete(preset.Options{})
		signing, verifying := kind.ExampleSecrets(options)
		request, _ := kind.Example(preset.Example{Now: time.Now()})
		request, err := kind.Sign(request, options, signing)
		if err != nil {
			continue // only its sender can sign it
		}
		wrong := &source.Source{Secret: "mistyped", Preset: kind, Options: options}
		held := refusedRequest{source: wrong, request: request, refusal: store.Refusal{At: request.Now, Status: http.StatusUnauthorized}}.sealed()
		if _, refusal := holder.Judge(wrong, held); refusal == nil {
			t.Errorf("%s passes with the wrong secret", kind.Name)
		}
		right := &source.Source{Secret: verifying, Preset: kind, Options: options}
		arrival, refusal := holder.Judge(right, held)
		if kind.Name == "monday" { // Its signature is a bearer's token, and those are never kept.
			if refusal == nil || !strings.Contains(refusal.Message, "was not kept") {
				t.Errorf("monday: %+v", refusal)
			}
		} else if refusal != nil || len(arrival.Events) == 0 {
			t.Errorf("%s: %+v", kind.Name, refusal)
		}
	}
}
