package hooks

import (
	"context"
	"time"

	"onceover/hooks/platform/httpclient"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/relay"
)

func (in *inbox) addCatchUp() error {
	in.catchUp = &catchup.Service{
		Store: in.store, Sources: &in.sources, Committer: in.committer, Queued: in.queued(),
		HTTP:    httpclient.Guarded(in.config.Forward.Allow, httpclient.Options{Proxy: in.config.Forward.Proxy}),
		Address: in.address, PublicURL: in.config.PublicURL,
	}
	loop := in.loop(in.catchUp.Job())
	in.catchUp.Wake = loop.Wake
	in.afterChange("sources", func() error { loop.Wake(); return nil })
	return nil
}

// queued returns a function that reports whether this node is behind with what edges or standbys have accepted.
func (in *inbox) queued() func(context.Context) bool {
	const behind, connecting = 2 * time.Second, 30 * time.Second
	clock := &in.store.Clock
	started := clock.Monotonic()
	isBehind := func(oldest time.Time) bool { return !oldest.IsZero() && clock.Now().Sub(oldest) > behind }
	return func(ctx context.Context) bool {
		if in.relay != nil {
			status := in.relay.Status()
			if isBehind(status.OldestAt) || !status.Connected && clock.Monotonic()-started < connecting {
				return true
			}
		}
		return in.replica != nil && isBehind(relay.OldestQueued(ctx, in.bucket))
	}
}
