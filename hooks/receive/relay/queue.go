package relay

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// An instance without the replica's lease is an edge whose broker is the bucket. It puts each message there as an
// object, and reads the sources from there. The lease's holder stores the messages: see queue_drain.go.
const (
	queueFolder   = "queue/"
	sourcesObject = "sources.json"
	// sourcesGap is how long a changed secret takes to reach such an instance.
	sourcesGap = 2 * time.Second
)

// Queue is the intake sink of an instance that cannot write the replica just now.
type Queue struct {
	bucket   *bucket.Bucket
	sources  *source.Set
	run      string // names this sink in request ids
	requests atomic.Uint64
	complain rate.Sometimes
}

// NewQueue returns a sink for requests to these sources.
func NewQueue(in *bucket.Bucket, sources *source.Set) *Queue {
	return &Queue{bucket: in, sources: sources, run: rand.Text(), complain: rate.Sometimes{Interval: 5 * time.Second}}
}

// Accept implements intake.Sink. A receipt without Err means that the bucket has the arrival.
func (q *Queue) Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishLimit)
	defer cancel()
	id, slug := store.RequestID(q.run, q.requests.Add(1)), ""
	if from := q.sources.ByID(arrival.SourceID); from != nil {
		slug = from.Slug
	}
	pieces, _ := inbound.EncodeMessage(arrival, id, slug)
	// The keys sort by the time of arrival, which is the order in which they are stored.
	key := fmt.Sprintf("%s%020d-%s", queueFolder, arrival.ReceivedAt.UnixMicro(), id)
	_, err := q.bucket.Put(ctx, key, bytes.NewReader(bytes.Join(pieces, nil)), bucket.If{})
	if err != nil {
		q.complain.Do(func() { slog.Error("could not queue an event; answering 503", "error", err) })
	}
	return store.Receipt{Err: err}
}

// FollowSources reads the sources that the holder has published, and returns the function that keeps them current.
// While they cannot be read, they stay as they were.
func (q *Queue) FollowSources(ctx context.Context) (follow func(context.Context)) {
	var applied string
	read := func(ctx context.Context) {
		list, object, err := q.bucket.Get(ctx, sourcesObject)
		if err == nil && object.Version != applied {
			applied = object.Version
			err = decodeSources(list, q.sources)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, bucket.ErrNotFound) {
			q.complain.Do(func() { slog.Error("could not read the sources from the bucket", "error", err) })
		}
	}
	read(ctx)
	return func(ctx context.Context) {
		for worker.Sleep(ctx, sourcesGap, nil); ctx.Err() == nil; worker.Sleep(ctx, sourcesGap, nil) {
			read(ctx)
		}
	}
}
