// Package replay sends one payload several times, to show that it is stored once.
package replay

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"onceover/hooks/platform/clock"
)

// Example returns a payload with an id that no inbox has seen.
func Example() string {
	return fmt.Sprintf(`{"event_id":"evt_%s","text":"user added item to cart"}`, strings.ToLower(rand.Text()[:10]))
}

// CurlLine returns a command that posts an event to the inbox at address.
func CurlLine(address string, withToken bool) string {
	token := ""
	if withToken {
		token = ` -H "Authorization: Bearer $ONCEOVER_WEBHOOK_TOKEN"`
	}
	return fmt.Sprintf(`curl %s/webhook%s -d '{"event_id":"evt_replay_001","text":"user added item to cart"}'`, address, token)
}

// Sent is the answer to one send, and how long it took.
type Sent[T any] struct {
	Answer T
	Took   time.Duration
}

// Repeat calls send so many times, a gap apart, or all at once with no gap. It
// stops early when ctx ends.
func Repeat[T any](ctx context.Context, times int, gap time.Duration, send func() T) []Sent[T] {
	sent := make([]Sent[T], times)
	var sending sync.WaitGroup
	defer sending.Wait()
	for i := range sent {
		if i > 0 && gap > 0 {
			sending.Wait()
			select {
			case <-time.After(gap):
			case <-ctx.Done():
				return sent[:i]
			}
		}
		sending.Go(func() {
			stopwatch := clock.Start()
			sent[i].Answer = send()
			sent[i].Took = stopwatch.Elapsed()
		})
	}
	return sent
}
