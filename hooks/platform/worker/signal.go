package worker

import (
	"context"
	"time"
)

// Signal wakes one goroutine. A wake-up is kept until it is received, and several count as one.
type Signal chan struct{}

// NewSignal returns a signal with no wake-up waiting.
func NewSignal() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Sleep returns after d, or sooner if ctx ends or wake is sent. wake may be nil.
func Sleep(ctx context.Context, d time.Duration, wake Signal) {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
}
