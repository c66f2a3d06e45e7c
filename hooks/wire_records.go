package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/records"
)

// addRecordRules comes after the migrations, which alone may change the schema.
func (in *inbox) addRecordRules() {
	app := in.app
	app.OnCollectionUpdate().BindFunc(records.KeepSchema)
	app.OnCollectionDelete().BindFunc(records.KeepCollection)
	app.OnCollectionUpdate("events").BindFunc(records.KeepEventRules)

	app.OnRecordCreate(records.Viewers, core.CollectionNameSuperusers).BindFunc(records.KeepOneSpelling)
	app.OnRecordUpdate(records.Viewers, core.CollectionNameSuperusers).BindFunc(records.KeepOneSpelling)
	app.OnRecordCreate(records.Viewers).BindFunc(records.SaveViewer)
	app.OnRecordUpdate(records.Viewers).BindFunc(records.SaveViewer)

	app.OnRecordCreateRequest("events").BindFunc(records.RefuseNewEvent)
	app.OnRecordUpdate("events").BindFunc(records.EditEvent)

	app.OnRecordCreate("sources").BindFunc(records.SaveSource)
	app.OnRecordUpdate("sources").BindFunc(records.SaveSource)
	app.OnRecordUpdateRequest("sources", "destinations").BindFunc(records.KeepNewerSecrets)
	app.OnRecordDelete("sources").BindFunc(records.KeepUsedSource)
	app.OnRecordDelete("sources").BindFunc(records.KeepViewedSource)
	app.OnRecordDelete("sources").BindFunc(records.KeepForwardedSource)
	app.OnRecordEnrich("sources").BindFunc(records.HideSourceSecrets)

	app.OnRecordCreate("sources").BindFunc(records.SaveModelTypes)
	app.OnRecordUpdate("sources").BindFunc(records.SaveModelTypes)
	app.OnRecordCreate("wordings").BindFunc(records.SaveWording)
	app.OnRecordUpdate("wordings").BindFunc(records.SaveWording)

	app.OnRecordCreate("expectations").BindFunc(records.SaveExpectation)
	app.OnRecordUpdate("expectations").BindFunc(records.SaveExpectation)
	app.OnRecordCreate("sources").BindFunc(records.SaveProblemTypes)
	app.OnRecordUpdate("sources").BindFunc(records.SaveProblemTypes)
	app.OnRecordDelete("sources").BindFunc(records.KeepExpectedSource)

	app.OnRecordCreate("destinations").BindFunc(records.SaveDestination)
	app.OnRecordUpdate("destinations").BindFunc(records.SaveDestination)
	app.OnRecordEnrich("destinations").BindFunc(records.HideDestinationSecrets)
	app.OnRecordCreateRequest("destinations").BindFunc(records.RefuseUnreadStart)
}
