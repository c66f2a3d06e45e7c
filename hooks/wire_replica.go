package hooks

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"onceover/hooks/event/inbound"
	"onceover/hooks/operate/replica"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/store"
)

// addReplica makes answers and forwards wait for the bucket, and stores what was queued there.
func (in *inbox) addReplica() error {
	r := in.replica
	if r == nil {
		return nil
	}
	in.store.Checkpoint = r.Checkpoint
	in.store.Replica = r
	if in.config.Replica.Wait {
		in.committer.Durable = func() error { return r.Wait(context.Background()) }
		in.intake.Sink = replicatedSink{r, in.committer, relay.NewQueue(in.bucket, &in.sources)}
	}
	drain := relay.Drain{Storer: in.storer, Bucket: in.bucket, Replica: r}
	in.loop(drain.Job())
	in.publisher = in.loop(drain.SourcesJob())
	in.loop(r.Upkeep(func() bool { return in.store.Damage() == nil }))
	return nil
}

// startReplica begins the uploads, and has the process start over as a standby if another takes the lease.
func (in *inbox) startReplica() {
	if in.replica == nil {
		return
	}
	in.replica.Start(in.store.LogEnd)
	go func() {
		<-in.replica.Deposed()
		if in.signalled.Err() != nil {
			return // it is stopping anyway
		}
		slog.Error("could not start over as a standby", "error", in.app.Restart())
		os.Exit(1)
	}()
}

// replicatedSink stores an event and waits for the replica. When the replica cannot take it soon, it is queued instead.
type replicatedSink struct {
	replica   *replica.Replica
	committer intake.Sink
	queue     intake.Sink
}

func (s replicatedSink) Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt {
	if !s.replica.Occupied(ctx) {
		if receipt := s.committer.Accept(ctx, arrival); !errors.Is(receipt.Err, replica.ErrDeposed) {
			return receipt
		}
	}
	return s.queue.Accept(ctx, arrival)
}
