package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// The queue is looked at every busyLook for a while after the start or a find, and otherwise every idleLook,
	// since each look is a call that the bucket may charge for.
	busyLook, idleLook = 500 * time.Millisecond, 15 * time.Second
	busyFor            = 30 * time.Second
	// atOnce is how many objects are read or deleted side by side.
	atOnce = 64
)

// Drain is the lease holder's end of a [Queue].
type Drain struct {
	*Storer
	Bucket  *bucket.Bucket
	Replica interface {
		// Wait returns nil once the replica has all that is committed. While it is Occupied, that would take long.
		Wait(context.Context) error
		Occupied(context.Context) bool
	}
}

// Job stores the queued messages. One is deleted only when the replica has its events.
// Storing it twice changes nothing.
func (d Drain) Job() worker.Job {
	clock := &d.store.Clock
	found := clock.Monotonic()
	var oldest atomic.Pointer[time.Time] // as of the last look
	oldest.Store(&time.Time{})
	job := worker.Step("queued requests", worker.Prompt, func(ctx context.Context) (time.Time, error) {
		if d.Replica.Occupied(ctx) {
			return clock.Now().Add(busyLook), nil
		}
		objects, err := d.Bucket.List(ctx, queueFolder, batchEvents)
		switch {
		case err != nil:
			return time.Time{}, fmt.Errorf("list the queue: %w", err)
		case len(objects) > 0:
			found = clock.Monotonic()
			oldest.Store(new(objects[0].Modified))
			return clock.Now(), d.storeSome(ctx, objects)
		}
		oldest.Store(&time.Time{})
		if clock.Monotonic()-found < busyFor {
			return clock.Now().Add(busyLook), nil
		}
		return clock.Now().Add(idleLook), nil
	})
	job.Oldest = func(context.Context) (time.Time, error) { return *oldest.Load(), nil }
	return job
}

func (d Drain) storeSome(ctx context.Context, objects []bucket.Object) error {
	n, size := 0, int64(0)
	for ; n < min(len(objects), batchEvents) && size < batchBytes; n++ {
		size += objects[n].Size
	}
	if size > memory.Large {
		if err := d.store.Memory.Hold(ctx, size); err != nil {
			return err
		}
	}
	messages := make([][]byte, n)
	err := each(n, func(i int) (err error) {
		messages[i], _, err = d.Bucket.Get(ctx, objects[i].Key)
		if errors.Is(err, bucket.ErrNotFound) { // the last holder stored it
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("read the queue: %w", err)
	}
	var entries []*entry
	for i, message := range messages {
		if message != nil {
			letter := store.RelayDeadLetter{Key: objects[i].Key, QueuedAt: objects[i].Modified, Message: message}
			entries = append(entries, d.entryOf(letter))
		}
	}
	if err := d.storeAll(entries); err != nil {
		return err
	}
	if err := d.Replica.Wait(ctx); err != nil {
		return err
	}
	return each(n, func(i int) error { return d.Bucket.Delete(ctx, objects[i].Key) })
}

func each(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// SourcesJob publishes the sources, once the replica has them. Wake it after a change.
func (d Drain) SourcesJob() worker.Job {
	var published []byte
	return worker.Step("sources for standbys", worker.Prompt, func(ctx context.Context) (time.Time, error) {
		list := encodeSources(d.sources.All())
		if bytes.Equal(list, published) {
			return time.Time{}, nil
		}
		if d.Replica.Occupied(ctx) {
			return d.store.Clock.Now().Add(busyLook), nil
		}
		if err := d.Replica.Wait(ctx); err != nil {
			return time.Time{}, err
		}
		_, err := d.Bucket.Put(ctx, sourcesObject, bytes.NewReader(list), bucket.If{})
		if err == nil {
			published = list
		}
		return time.Time{}, err
	})
}
