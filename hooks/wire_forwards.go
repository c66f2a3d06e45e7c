package hooks

import (
	"onceover/hooks/deliver/forward"
	"onceover/hooks/operate/retention"
	"onceover/hooks/platform/chat"
	"onceover/hooks/web"
	"onceover/hooks/web/destinations"
)

func (in *inbox) addForwards() error {
	in.forwarder = forward.New(in.store, in.config.Forward, forward.Deps{
		Source: in.sources.ByID, Mailer: chat.NewMailer(in.app), Address: in.address,
		NextModelCall: in.summaries.NextCallAt,
	}, in.loop)
	in.onStored = append(in.onStored, in.forwarder.LogReaders()...)
	in.retention = retention.New(in.store, in.settings.Values().RetentionDays, in.merger.Wake)
	in.retention.Unread, in.retention.Others = in.store.MoneyBehind, in.stories.Others
	in.pruner = in.loop(in.retention.Job())
	in.intake.App = in.forwarder
	in.afterChange("destinations", in.forwarder.Reload)
	in.afterChange("destinations", in.reloadSources) // a source knows whether a destination answers for it
	return in.forwarder.Reload()
}

func (in *inbox) destinationPages(site *web.Site) web.Area {
	return &destinations.Pages{Site: site, Forwarder: in.forwarder}
}
