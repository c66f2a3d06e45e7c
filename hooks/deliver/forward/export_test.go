package forward

import (
	"context"
	"sync"
	"time"

	"onceover/hooks/platform/worker"
)

const (
	Threshold = breakerThreshold
	LargeBody = largeBody
)

// SetClock replaces the time. Call it before any work is done.
func (f *Forwarder) SetClock(now func() time.Time) { f.now = now }

// Settle does the loops' work in rounds until nothing is due, so that a test
// can tell what is not sent.
func (f *Forwarder) Settle(ctx context.Context) error {
	for {
		bulk, err := f.bulkStep(ctx)
		if err != nil {
			return err
		}
		if err := f.Route(ctx); err != nil {
			return err
		}
		if _, err := f.saveAndRefill(ctx); err != nil {
			return err
		}
		var sent sync.WaitGroup
		var tasks []worker.Task
		for task, _, _ := f.claim(ctx); task != nil; task, _, _ = f.claim(ctx) {
			tasks = append(tasks, task)
		}
		for _, task := range tasks {
			sent.Go(func() { _ = f.sending.Do(ctx, task) })
		}
		sent.Wait()
		if len(tasks) == 0 && bulk.IsZero() {
			return nil
		}
	}
}

// Route takes every cursor to the end of the log.
func (f *Forwarder) Route(ctx context.Context) error {
	for {
		f.passedOver = 0
		if next, err := f.route(ctx); err != nil || next.IsZero() {
			return err
		}
	}
}

// Sending returns the loop that counts each try's error.
func (f *Forwarder) Sending() *worker.Loop { return f.sending }
