package worker

import (
	"context"
	"time"
)

// WithGrace returns a context that ends so long after ctx does, which lets a
// request under way finish when the process stops.
func WithGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() {
		forget()
		cancel()
	}
}
