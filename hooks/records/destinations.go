package records

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/route"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// NewDestinationSecret returns a secret that any Standard Webhooks library
// takes. A page that wants to show it once must make it before saving.
func NewDestinationSecret() string {
	key := make([]byte, 24)
	_, _ = rand.Read(key) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// HideDestinationSecrets keeps a saved secret or header from being shown again, even to an admin.
func HideDestinationSecrets(e *core.RecordEnrichEvent) error {
	if e.Record.GetString("secret") != "" {
		e.Record.Set("secret", hiddenSecret)
	}
	e.Record.Set("headers", HiddenHeaders(e.Record))
	return e.Next()
}

// SaveDestination tidies a new or changed destination, and refuses one that could not work.
func SaveDestination(e *core.RecordEvent) error {
	if _, err := DraftDestination(e.Record); err != nil {
		return err
	}
	u, _ := url.Parse(e.Record.GetString("url")) // tidyURL has passed it
	if err := tidySlug(e.App, e.Record, "destination", e.Record.GetString("name"), u.Hostname()); err != nil {
		return err
	}
	// An edit must not undo the pause that a 410 brought meanwhile.
	e.Record.IgnoreUnchangedFields(true)
	return e.Next()
}

// DraftDestination tidies a destination, and returns how it would route and send once it is saved.
func DraftDestination(destination *core.Record) (store.Destination, error) {
	destination.Set("name", payload.Line(destination.GetString("name"), 80))
	for _, tidy := range []func(*core.Record) error{tidyFormat, tidyURL, tidySecret, tidyDestinationTypes, tidyExpressions, tidyHeaders, checkStart} {
		if err := tidy(destination); err != nil {
			return store.Destination{}, err
		}
	}
	text := destination.GetString
	return store.Destination{ID: destination.Id, URL: text("url"), Secret: text("secret"), SourceID: text("source"), Format: text("format"),
		Types: destination.GetStringSlice("types"), When: text("when"), Body: text("body"), Headers: headersOf(destination)}, nil
}

// RefuseUnreadStart keeps PocketBase from taking a start_at that it cannot read for none.
func RefuseUnreadStart(e *core.RecordRequestEvent) error {
	var given struct {
		StartAt string `json:"start_at" form:"start_at"`
	}
	if err := e.BindBody(&given); err == nil && strings.TrimSpace(given.StartAt) != "" && e.Record.GetDateTime("start_at").IsZero() {
		const message = "Write the start as a date and time, such as 2026-03-31 08:00:00Z."
		return router.NewBadRequestError(message, invalid("start_at", message))
	}
	return e.Next()
}

var slugWords = regexp.MustCompile(`[a-z0-9]+`)

// tidySlug makes an empty slug from the first of the names that has a letter or a digit, or else from the noun.
func tidySlug(app core.App, record *core.Record, noun string, names ...string) error {
	slug := strings.ToLower(strings.TrimSpace(record.GetString("slug")))
	given := slug != ""
	if given && !slugPattern.MatchString(slug) {
		return invalid("slug", "The slug takes letters, digits, - and _, and starts with a letter or a digit.")
	}
	var made string
	for _, name := range names {
		made = cmp.Or(made, strings.Join(slugWords.FindAllString(strings.ToLower(name), -1), "-"))
	}
	stem := cmp.Or(slug, fmt.Sprintf("%.50s", made), noun)
	for n := 1; ; n++ {
		if slug = stem; n > 1 {
			slug += "-" + strconv.Itoa(n)
		}
		other, err := app.FindFirstRecordByData(record.Collection(), "slug", slug)
		if err != nil || other.Id == record.Id {
			record.Set("slug", slug)
			return ignoreNoRows(err)
		}
		if given {
			return invalid("slug", "Another "+noun+" has the slug "+slug+".")
		}
	}
}

func tidyURL(destination *core.Record) error {
	text := strings.TrimSpace(destination.GetString("url"))
	if destination.GetString("format") == chat.Email {
		if !strings.Contains(text, ":") {
			text = "mailto:" + text
		}
		recipients, err := chat.Recipients(text)
		if err != nil {
			return invalid("url", err.Error())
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
		return invalid("url", "The URL must start with https:// or http://, name a host and hold no spaces, such as https://app.example.com/hooks.")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return invalid("url", "The URL's port must be from 1 to 65535.")
	}
	destination.Set("url", text)
	return nil
}

// tidySecret keeps the saved secret for one that is empty or hidden, or else makes one. The
// original format signs in the sender's scheme: there an empty secret is the source's, and none of ours carries over.
func tidySecret(destination *core.Record) error {
	secret, saved := strings.TrimSpace(destination.GetString("secret")), destination.Original().GetString("secret")
	original := destination.GetString("format") == store.FormatOriginal
	if original && destination.Original().GetString("format") != store.FormatOriginal {
		if secret == saved {
			secret = ""
		}
		saved = ""
	}
	if secret == hiddenSecret || secret == "" && !original {
		secret = saved
	}
	if secret == "" && !original {
		secret = NewDestinationSecret()
	}
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return invalid("secret", "The secret has a line break or another control character inside. Copy it again.")
	}
	if _, err := route.SigningKey(secret); err != nil && !original {
		return invalid("secret", "What follows whsec_ must be base64. Copy all of the secret again.")
	}
	destination.Set("secret", secret)
	return nil
}

func tidyFormat(destination *core.Record) error {
	format := cmp.Or(strings.ToLower(strings.TrimSpace(destination.GetString("format"))), store.FormatStandard)
	if format != store.FormatStandard && format != store.FormatOriginal && !chat.Is(format) {
		return invalid("format", "The format must be standard, original, slack, discord, teams, ntfy or email.")
	}
	if format == store.FormatOriginal && destination.GetString("source") == "" {
		return invalid("source", "The original request is signed in one sender's scheme, so choose its source.")
	}
	destination.Set("format", format)
	return nil
}

// KeepForwardedSource refuses to delete a source that a destination names.
// PocketBase would empty the relation, which means every source.
func KeepForwardedSource(e *core.RecordEvent) error {
	record, err := e.App.FindFirstRecordByData("destinations", "source", e.Record.Id)
	if err == nil {
		title := store.Destination{Name: record.GetString("name"), URL: record.GetString("url")}.Title()
		return sourceNeeded(fmt.Sprintf("The destination %s takes this source's events. Delete it or give it another source first.", title))
	}
	if err := ignoreNoRows(err); err != nil {
		return err
	}
	return e.Next()
}
