package clock_test

import (
	"testing"
	"time"

	"onceover/hooks/platform/clock"
)

func TestAPeriodMayHaveDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "1d": 24 * time.Hour, " 1D 12h": 36 * time.Hour, "0.5d": 12 * time.Hour, "0": 0} {
		if got, err := clock.ParsePeriod(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "7", "-1h", "1d-2h", "1 week", "99999d", "9999d2562047h"} {
		if got, err := clock.ParsePeriod(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
