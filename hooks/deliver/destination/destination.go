// Package destination holds the rules for saving a destination.
package destination

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/filter"
	"onceover/hooks/event/payload"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving and showing a destination.
func BindRules(app core.App) {
	app.OnRecordCreate("destinations").BindFunc(save)
	app.OnRecordCreate("destinations").BindFunc(startBackfill)
	app.OnRecordUpdate("destinations").BindFunc(save)
	app.OnRecordCreateRequest("destinations").BindFunc(refuseUnreadStart)
	app.OnRecordUpdateRequest("destinations").BindFunc(record.KeepNewerSecrets)
	app.OnRecordEnrich("destinations").BindFunc(hideSecrets)
	app.OnRecordDelete("sources").BindFunc(keepForwardedSource)
}

// NewSecret returns a secret that any Standard Webhooks library
// takes. A page that wants to show it once must make it before saving.
func NewSecret() string {
	key := make([]byte, 24)
	_, _ = rand.Read(key) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// hideSecrets keeps a saved secret or header from being shown again, even to an admin.
func hideSecrets(e *core.RecordEnrichEvent) error {
	if e.Record.GetString("secret") != "" {
		e.Record.Set("secret", record.Hidden)
	}
	e.Record.Set("headers", HiddenHeaders(e.Record))
	return e.Next()
}

// save normalises a new or changed destination, and refuses one that could not work.
func save(e *core.RecordEvent) error {
	if _, err := Draft(e.Record); err != nil {
		return err
	}
	u, _ := url.Parse(e.Record.GetString("url")) // its kind has passed it
	err := record.NormaliseSlug(e.App, e.Record, "destination", e.Record.GetString("name"), u.Hostname())
	if err != nil {
		return err
	}
	// An edit must not undo the pause that a 410 brought meanwhile.
	e.Record.IgnoreUnchangedFields(true)
	return e.Next()
}

// Draft normalises a destination, and returns how it would route and send once it is saved.
func Draft(destination *core.Record) (store.Destination, error) {
	destination.Set("name", payload.Line(destination.GetString("name"), 80))
	for _, normalise := range []func(*core.Record) error{
		normaliseForKind, normaliseSecret, normaliseTypes, normaliseExpressions, normaliseHeaders,
		normaliseStatuses, normaliseCA, checkOrderAndAnswers,
	} {
		if err := normalise(destination); err != nil {
			return store.Destination{}, err
		}
	}
	return settingsOf(destination), checkStart(destination)
}

func settingsOf(destination *core.Record) store.Destination {
	text := func(field string) string { return strings.TrimSpace(destination.GetString(field)) }
	return store.Destination{
		ID: destination.Id, Format: text("format"), URL: text("url"), Secret: text("secret"), Headers: headersOf(destination),
		SourceID: text("source"), Types: destination.GetStringSlice("types"), When: text("when"), Body: text("body"),
		Key: text("key"),
	}
}

// KindOf returns the kind that a record names, or the default.
func KindOf(destination *core.Record) *kind.Kind { return kind.Of(destination.GetString("format")) }

// startBackfill gives a new destination the events since its start_at, in the transaction that saves it.
func startBackfill(e *core.RecordEvent) error {
	start := e.Record.GetDateTime("start_at")
	if start.IsZero() {
		return e.Next()
	}
	return record.InOneTransaction(e, func(txApp core.App) error {
		return store.StartFirstBackfill(txApp, e.Record.Id, start.Time(), e.Record.GetDateTime("created_at").Time())
	})
}

// SetPaused pauses or resumes a destination. Events wait for a paused one. Like every save through a request's app,
// it enters the audit trail by itself.
func SetPaused(ctx context.Context, app core.App, id string, paused bool) error {
	destination, err := app.FindRecordById("destinations", id)
	if err != nil {
		return err
	}
	destination.Set("paused", paused)
	return app.SaveWithContext(context.WithoutCancel(ctx), destination)
}

// refuseUnreadStart keeps PocketBase from taking a start_at that it cannot read for none.
func refuseUnreadStart(e *core.RecordRequestEvent) error {
	var given struct {
		StartAt string `json:"start_at" form:"start_at"`
	}
	err := e.BindBody(&given)
	if err == nil && strings.TrimSpace(given.StartAt) != "" && e.Record.GetDateTime("start_at").IsZero() {
		const message = "Write the start as a date and time, such as 2026-03-31 08:00:00Z."
		return router.NewBadRequestError(message, record.Invalid("start_at", message))
	}
	return e.Next()
}

// normaliseSecret keeps the saved secret for one that is empty or hidden, or else makes one. For a
// kind that signs as the sender, an empty secret is the source's, and none of ours carries over.
func normaliseSecret(destination *core.Record) error {
	secret := strings.TrimSpace(destination.GetString("secret"))
	saved := destination.Original().GetString("secret")
	asSender := KindOf(destination).AsSender
	if asSender && !KindOf(destination.Original()).AsSender {
		if secret == saved {
			secret = ""
		}
		saved = ""
	}
	if secret == record.Hidden || secret == "" && !asSender {
		secret = saved
	}
	if secret == "" && !asSender {
		secret = NewSecret()
	}
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return record.Invalid("secret", "The secret has a line break or another control character inside. Copy it again.")
	}
	if _, err := filter.SigningKey(secret); err != nil && !asSender {
		return record.Invalid("secret", "What follows whsec_ must be base64. Copy all of the secret again.")
	}
	destination.Set("secret", secret)
	return nil
}

// normaliseForKind checks the format, and the settings that depend on it.
func normaliseForKind(destination *core.Record) error {
	format := cmp.Or(strings.ToLower(strings.TrimSpace(destination.GetString("format"))), kind.Standard.Name)
	k := kind.Find(format)
	if k == nil {
		return record.Invalid("format", "The format must be "+kind.Names(kind.All())+".")
	}
	destination.Set("format", format)
	settings := settingsOf(destination)
	if err := k.Check(&settings); err != nil {
		return err
	}
	destination.Set("url", settings.URL)
	return nil
}

// keepForwardedSource refuses to delete a source that a destination names.
// PocketBase would empty the relation, which means every source.
func keepForwardedSource(e *core.RecordEvent) error {
	taker, err := e.App.FindFirstRecordByData("destinations", "source", e.Record.Id)
	if err == nil {
		title := cmp.Or(taker.GetString("name"), taker.GetString("slug"))
		return record.SourceNeeded(fmt.Sprintf("The destination %s takes this source's events. Delete it or give it another source first.", title))
	}
	if err := record.IgnoreNoRows(err); err != nil {
		return err
	}
	return e.Next()
}
