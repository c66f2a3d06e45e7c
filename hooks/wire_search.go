package hooks

import (
	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/convert"
	"onceover/hooks/operate/erasure"
	"onceover/hooks/web"
	"onceover/hooks/web/events"
)

// addSearch adds the jobs that read the log into the indexes behind search, stories, totals and the feed.
func (in *inbox) addSearch() error {
	in.stories = story.Finder{Store: in.store, Source: in.sources.ByID}
	in.merger = in.loop(search.Merger(in.store))
	money := in.loop(ledger.Job(in.store))
	indexed := func() {
		in.merger.Wake()
		money.Wake()
	}
	in.indexer = in.loop(search.Indexer(in.store, in.sources.ByID, indexed))
	in.onStored = append(in.onStored, in.indexer)
	in.merger.Job.Behind, money.Job.Behind = in.indexer.HasBacklog, in.indexer.HasBacklog
	in.loop(search.TypeIndexer(in.store))
	in.loop(convert.Job(in.store, in.sources.ByID, indexed))

	// An admin's edit of an event changes its search entry, and may ask for its summary again.
	in.app.OnRecordUpdateExecute("events").BindFunc(summary.FollowEdit(in.store))
	in.afterChange("events", func() error { indexed(); return nil })

	in.app.OnRecordUpdateExecute("expectations").BindFunc(attention.FollowExpectation(in.store))
	return nil
}

func (in *inbox) eventPages(site *web.Site) web.Area {
	return &events.Pages{Site: site, Intake: in.intake, Summaries: in.summaries, Forwarder: in.forwarder,
		Monitor: in.monitor, Backups: in.backups, Retention: in.retention, Erasure: in.erasure()}
}

func (in *inbox) erasure() *erasure.Service {
	return &erasure.Service{Store: in.store, Stories: in.stories, Retention: in.retention,
		Forwarder: in.forwarder, Address: in.address}
}
