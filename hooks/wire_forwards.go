package hooks

import (
	"onceover/hooks/deliver/forward"
	"onceover/hooks/operate/upkeep"
	"onceover/hooks/platform/chat"
)

func (in *inbox) addForwards() error {
	in.forwarder = forward.New(in.store, in.config.Forward,
		forward.Inbox{Sender: in.forwardSender, Mailer: chat.NewMailer(in.app), Address: in.address, NextModelCall: in.summaries.NextCallAt}, in.loop)
	in.onStored = append(in.onStored, in.forwarder.LogReaders()...)
	in.loop(upkeep.Waits(in.store, in.wake))
	in.retention = upkeep.NewRetention(in.store, in.settings.Values().RetentionDays, in.merger.Wake)
	in.pruner = in.loop(in.retention.Job())
	in.afterChange("destinations", in.forwarder.Reload)
	return in.forwarder.Reload()
}

func (in *inbox) forwardSender(sourceID string) (forward.Sender, bool) {
	source := in.sources.ByID(sourceID)
	if source == nil {
		return forward.Sender{}, false
	}
	return forward.Sender{Kind: source.Kind, Options: source.Options, Secret: source.Secret}, true
}
