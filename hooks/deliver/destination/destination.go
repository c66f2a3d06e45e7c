// Package destination holds the rules for saving a destination.
package destination

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving and showing a destination.
func BindRules(app core.App) {
	app.OnRecordCreate("destinations").BindFunc(saveDestination)
	app.OnRecordUpdate("destinations").BindFunc(saveDestination)
	app.OnRecordCreateRequest("destinations").BindFunc(refuseUnreadStart)
	app.OnRecordUpdateRequest("destinations").BindFunc(record.KeepNewerSecrets)
	app.OnRecordEnrich("destinations").BindFunc(hideDestinationSecrets)
	app.OnRecordDelete("sources").BindFunc(keepForwardedSource)
}

// NewDestinationSecret returns a secret that any Standard Webhooks library
// takes. A page that wants to show it once must make it before saving.
func NewDestinationSecret() string {
	key := make([]byte, 24)
	_, _ = rand.Read(key) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// hideDestinationSecrets keeps a saved secret or header from being shown again, even to an admin.
func hideDestinationSecrets(e *core.RecordEnrichEvent) error {
	if e.Record.GetString("secret") != "" {
		e.Record.Set("secret", record.Hidden)
	}
	e.Record.Set("headers", HiddenHeaders(e.Record))
	return e.Next()
}

// saveDestination normalises a new or changed destination, and refuses one that could not work.
func saveDestination(e *core.RecordEvent) error {
	if _, err := DraftDestination(e.Record); err != nil {
		return err
	}
	u, _ := url.Parse(e.Record.GetString("url")) // normaliseURL has passed it
	if err := record.NormaliseSlug(e.App, e.Record, "destination", e.Record.GetString("name"), u.Hostname()); err != nil {
		return err
	}
	// An edit must not undo the pause that a 410 brought meanwhile.
	e.Record.IgnoreUnchangedFields(true)
	return e.Next()
}

// DraftDestination normalises a destination, and returns how it would route and send once it is saved.
func DraftDestination(destination *core.Record) (store.Destination, error) {
	destination.Set("name", payload.Line(destination.GetString("name"), 80))
	for _, normalise := range []func(*core.Record) error{normaliseFormat, normaliseURL, normaliseSecret, normaliseDestinationTypes, normaliseExpressions, normaliseHeaders, checkStart} {
		if err := normalise(destination); err != nil {
			return store.Destination{}, err
		}
	}
	text := destination.GetString
	return store.Destination{ID: destination.Id, URL: text("url"), Secret: text("secret"), SourceID: text("source"), Format: text("format"),
		Types: destination.GetStringSlice("types"), When: text("when"), Body: text("body"), Headers: headersOf(destination)}, nil
}

// refuseUnreadStart keeps PocketBase from taking a start_at that it cannot read for none.
func refuseUnreadStart(e *core.RecordRequestEvent) error {
	var given struct {
		StartAt string `json:"start_at" form:"start_at"`
	}
	if err := e.BindBody(&given); err == nil && strings.TrimSpace(given.StartAt) != "" && e.Record.GetDateTime("start_at").IsZero() {
		const message = "Write the start as a date and time, such as 2026-03-31 08:00:00Z."
		return router.NewBadRequestError(message, record.Invalid("start_at", message))
	}
	return e.Next()
}

func normaliseURL(destination *core.Record) error {
	text := strings.TrimSpace(destination.GetString("url"))
	if destination.GetString("format") == chat.Email {
		if !strings.Contains(text, ":") {
			text = "mailto:" + text
		}
		recipients, err := chat.Recipients(text)
		if err != nil {
			return record.Invalid("url", err.Error())
		}
		addresses := make([]string, len(recipients))
		for i, recipient := range recipients {
			addresses[i] = strings.ReplaceAll(url.PathEscape(recipient.Address), "%40", "@")
		}
		destination.Set("url", "mailto:"+strings.Join(addresses, ","))
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || strings.ContainsFunc(text, unicode.IsSpace) {
		return record.Invalid("url", "The URL must start with https:// or http://, name a host and hold no spaces, such as https://app.example.com/hooks.")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return record.Invalid("url", "The URL's port must be from 1 to 65535.")
	}
	destination.Set("url", text)
	return nil
}

// normaliseSecret keeps the saved secret for one that is empty or hidden, or else makes one. The
// original format signs in the sender's scheme: there an empty secret is the source's, and none of ours carries over.
func normaliseSecret(destination *core.Record) error {
	secret, saved := strings.TrimSpace(destination.GetString("secret")), destination.Original().GetString("secret")
	original := destination.GetString("format") == store.FormatOriginal
	if original && destination.Original().GetString("format") != store.FormatOriginal {
		if secret == saved {
			secret = ""
		}
		saved = ""
	}
	if secret == record.Hidden || secret == "" && !original {
		secret = saved
	}
	if secret == "" && !original {
		secret = NewDestinationSecret()
	}
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return record.Invalid("secret", "The secret has a line break or another control character inside. Copy it again.")
	}
	if _, err := filter.SigningKey(secret); err != nil && !original {
		return record.Invalid("secret", "What follows whsec_ must be base64. Copy all of the secret again.")
	}
	destination.Set("secret", secret)
	return nil
}

func normaliseFormat(destination *core.Record) error {
	format := cmp.Or(strings.ToLower(strings.TrimSpace(destination.GetString("format"))), store.FormatStandard)
	if format != store.FormatStandard && format != store.FormatOriginal && !chat.Is(format) {
		return record.Invalid("format", "The format must be standard, original, slack, discord, teams, ntfy or email.")
	}
	if format == store.FormatOriginal && destination.GetString("source") == "" {
		return record.Invalid("source", "The original request is signed in one sender's scheme, so choose its source.")
	}
	destination.Set("format", format)
	return nil
}

// keepForwardedSource refuses to delete a source that a destination names.
// PocketBase would empty the relation, which means every source.
func keepForwardedSource(e *core.RecordEvent) error {
	taker, err := e.App.FindFirstRecordByData("destinations", "source", e.Record.Id)
	if err == nil {
		title := store.Destination{Name: taker.GetString("name"), URL: taker.GetString("url")}.Title()
		return record.SourceNeeded(fmt.Sprintf("The destination %s takes this source's events. Delete it or give it another source first.", title))
	}
	if err := record.IgnoreNoRows(err); err != nil {
		return err
	}
	return e.Next()
}
