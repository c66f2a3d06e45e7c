package worker

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// Map computes a result for each item, on every processor, and passes a panic on to its caller. It returns as soon
// as ctx ends, and leaves a call that is under way to run out, so compute must change nothing.
func Map[Item, Result any](ctx context.Context, items []Item, compute func(Item) Result) ([]Result, error) {
	results := make([]Result, len(items))
	workers := min(runtime.GOMAXPROCS(0), len(items))
	ended := make(chan string, workers) // with the text of a panic, or with none
	for first := range workers {
		go func() {
			defer func() {
				if cause := recover(); cause != nil {
					ended <- fmt.Sprint(cause, "\n", string(debug.Stack()))
				}
			}()
			for i := first; i < len(items) && ctx.Err() == nil; i += workers {
				results[i] = compute(items[i])
			}
			ended <- ""
		}()
	}
	for range workers {
		select {
		case panicked := <-ended:
			if panicked != "" {
				panic(panicked)
			}
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}
