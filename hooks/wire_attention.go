package hooks

import (
	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/digest"
	"onceover/hooks/platform/chat"
)

func (in *inbox) addAttention() error {
	in.loop(attention.Watcher{Store: in.store, Stories: in.stories}.Job())
	in.digests = &digest.Service{Store: in.store, Sources: &in.sources, Stories: in.stories, Mailer: chat.NewMailer(in.app),
		Say: in.forwarder.Say, Alerts: in.monitor.OpenAlerts, Address: in.address}
	in.digests.Wake = in.loop(in.digests.Job()).Wake
	return nil
}
