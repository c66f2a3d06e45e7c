package clock_test

import (
	"strings"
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

func TestAMomentIsReadAsPeopleWriteIt(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, want := range map[string]string{
		"90m": "08:30:00", "2026-03-31": "22:00:00", " 2026-03-31 14:05 ": "12:05:00", "2026-03-31t14:05:07": "12:05:07",
		"2026-03-31T14:05:07Z": "14:05:07", "2026-03-31 14:05:07.250Z": "14:05:07", "2026-03-31T14:05:07 01:00": "13:05:07",
		"2026-03-31T14:05-05:00": "19:05:00", "14:05": "", "2026-02-30": "", "2026-03-31T25:00": "",
	} {
		at, err := clock.ParseMoment("since", text, now)
		if (err != nil) != (want == "") || err == nil && at.UTC().Format(time.TimeOnly) != want {
			t.Errorf("%q: got %v, %v; want %q", text, at.UTC(), err, want)
		}
	}
}

func FuzzMoment(f *testing.F) {
	for _, seed := range []string{"1d12h", "9999d", " 90 M", "2026-03-31", "2026-03-31 08:00:05.5 02:00", "2026-03-31t08:00z"} {
		f.Add(seed)
	}
	now := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.FixedZone("", 3600))
	f.Fuzz(func(t *testing.T, text string) {
		at, err := clock.ParseMoment("since", text, now)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "since must be") || len(err.Error()) > 600 {
				t.Fatal(err)
			}
			return
		}
		if _, err := clock.ParsePeriod(text); err == nil && at.After(now) {
			t.Fatalf("%q ago is %v", text, at)
		}
		if again, err := clock.ParseMoment("since", at.Format(time.RFC3339Nano), now); err != nil || !again.Equal(at) {
			t.Fatalf("%q is %v, which reads as %v, %v", text, at, again, err)
		}
	})
}
