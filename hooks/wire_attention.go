package hooks

import (
	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/digest"
)

func (in *inbox) addAttention() error {
	in.loop(attention.Watcher{Store: in.store, Stories: in.stories}.Job()).Job.Behind = in.indexer.HasBacklog
	in.digests = &digest.Service{
		Store: in.store, Sources: &in.sources,
		Channel: in.forwarder, Alerts: in.monitor.OpenAlerts, Address: in.address,
	}
	in.digests.Wake = in.loop(in.digests.Job()).Wake
	return nil
}
