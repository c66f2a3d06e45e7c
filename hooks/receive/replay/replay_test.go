package replay_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/receive/replay"
)

func TestRepeatSendsAtOnceOrAGapAfterEachAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		gap, patience time.Duration
		starts        []time.Duration // in seconds
	}{
		"at once":     {0, time.Hour, []time.Duration{0, 0, 0}},
		"a gap":       {3 * time.Second, time.Hour, []time.Duration{0, 4, 8}},
		"given up on": {3 * time.Second, 6 * time.Second, []time.Duration{0, 4}},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.patience)
			defer cancel()
			began := time.Now()
			sent := replay.Repeat(ctx, 3, c.gap, func() time.Duration {
				defer time.Sleep(time.Second)
				return time.Since(began) / time.Second
			})
			if !slices.EqualFunc(sent, c.starts, func(s replay.Sent[time.Duration], start time.Duration) bool {
				return s.Answer == start && s.Took == time.Second
			}) {
				t.Errorf("%s: got %v", name, sent)
			}
		})
	}
}
