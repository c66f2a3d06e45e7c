package migrations

import (
	"log/slog"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// Each viewer's role and sources, and the rule that makes the records API follow them.
func init() {
	m.Register(func(app core.App) error {
		if err := addAccessFields(app); err != nil {
			return err
		}
		return limitEventsToSources(app)
	}, irreversible)
}

func addAccessFields(app core.App) error {
	users, err := app.FindCollectionByNameOrId("users")
	if err != nil {
		return err
	}
	sources, err := app.FindCollectionByNameOrId("sources")
	if err != nil {
		return err
	}
	// PocketBase lets only an admin set a hidden field, whatever the collection's rules say.
	for _, field := range []core.Field{
		&core.SelectField{Id: "onceover_role", Name: "role", System: true, Hidden: true, MaxSelect: 1, Values: []string{"viewer", "support"}},
		&core.RelationField{Id: "onceover_sources", Name: "sources", System: true, Hidden: true, CollectionId: sources.Id, MaxSelect: 9999},
	} {
		if own := users.Fields.GetByName(field.GetName()); own != nil {
			slog.Warn("a field of users is renamed, since Onceover needs its name", "to", "own_"+field.GetName())
			own.SetName("own_" + field.GetName())
			if err := app.SaveNoValidate(users); err != nil {
				return err
			}
		}
		users.Fields.Add(field)
	}
	if err := app.SaveNoValidate(users); err != nil {
		return err
	}
	return execute(`UPDATE users SET role = 'viewer'`)(app)
}

// limitEventsToSources never widens a rule that an admin had narrowed.
func limitEventsToSources(app core.App) error {
	const (
		anyViewer = `@request.auth.collectionName = "users"`
		ownSource = `@request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)`
	)
	events, err := app.FindCollectionByNameOrId("events")
	if err != nil {
		return err
	}
	for column, rule := range map[string]*string{"listRule": events.ListRule, "viewRule": events.ViewRule} {
		limited := anyViewer + ` && ` + ownSource
		if rule == nil || *rule != anyViewer {
			slog.Warn("an edited rule of events binds only the records API; limit viewers to sources under People", "rule", column)
			if rule == nil {
				continue
			}
			if limited = `(@request.auth.collectionName != "users" || ` + ownSource + `)`; *rule != "" {
				limited += " && (\n" + *rule + "\n)"
			}
		}
		if _, err := app.DB().Update("_collections", dbx.Params{column: limited}, dbx.HashExp{"id": events.Id}).Execute(); err != nil {
			return err
		}
	}
	return app.ReloadCachedCollections()
}
