package hooks

import (
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/operate/convert"
	"onceover/hooks/records"
)

// addSearch adds the jobs that read the log into the indexes behind search, stories and the feed.
func (in *inbox) addSearch() error {
	in.stories = story.Finder{Store: in.store, Senders: in.sources.Sender}
	in.merger = in.loop(search.Merger(in.store))
	in.onStored = append(in.onStored, in.loop(search.Indexer(in.store, in.stories.Senders, in.merger.Wake)))
	in.loop(search.TypeIndexer(in.store))
	in.loop(convert.Job(in.store, in.stories.Senders, in.merger.Wake))

	// An admin's edit of an event changes its search entry, and may ask for its summary again.
	in.app.OnRecordUpdateExecute("events").BindFunc(records.FollowEdit(in.store))
	in.afterChange("events", func() error { in.merger.Wake(); return nil })
	return nil
}
