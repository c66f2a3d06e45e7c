package worker

import (
	"context"
	"sync"
)

// Group owns running loops. The zero value is ready to use from one goroutine.
type Group struct {
	cancels []context.CancelFunc
	running sync.WaitGroup
}

// Go starts run, which must return soon after its context ends.
func (g *Group) Go(run func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	g.cancels = append(g.cancels, cancel)
	g.running.Go(func() { run(ctx) })
}

// Stop cancels everything that Go started and waits for it.
func (g *Group) Stop() {
	for _, cancel := range g.cancels {
		cancel()
	}
	g.running.Wait()
}
