package hooks

import (
	"fmt"

	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/settings"
	"onceover/hooks/web"
	"onceover/hooks/web/summaries"
)

func (in *inbox) addSummaries() (err error) {
	deps := summary.Deps{Source: in.sources.ByID, Propose: summary.Propose(in.app), Changed: in.wake}
	if in.summaries, err = summary.New(in.store, in.settings.Values().Model, deps); err != nil {
		return fmt.Errorf("start the summaries: %w", err)
	}
	for _, job := range in.summaries.Jobs() {
		in.onStored = append(in.onStored, in.loop(job))
	}
	in.app.OnRecordUpdate("events").BindFunc(summary.RefusePending(in.summaries.HasModel))

	follow := summary.FollowWording(in.store)
	in.app.OnRecordCreateExecute("wordings").BindFunc(follow)
	in.app.OnRecordUpdateExecute("wordings").BindFunc(follow)
	in.app.OnRecordDeleteExecute("wordings").BindFunc(follow)
	in.afterChange("wordings", in.reloadSources)
	return nil
}

// applySettings puts in force what the settings page has saved.
func (in *inbox) applySettings(v settings.Values) error {
	defer in.wake()
	in.retention.SetDays(v.RetentionDays)
	in.pruner.Wake()
	in.monitor.Configure(v.Alerts)
	err := in.summaries.Configure(v.Model)
	in.committer.UseModel(in.summaries.HasModel())
	return err
}

func (in *inbox) summaryPages(site *web.Site) web.Area {
	return &summaries.Pages{Site: site, Summaries: in.summaries}
}
