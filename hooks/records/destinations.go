package records

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/payload"
	"onceover/hooks/route"
	"onceover/hooks/store"
)

// maxTypes bounds the matching that is done for each event.
const maxTypes = 100

// NewDestinationSecret returns a secret that any Standard Webhooks library
// takes. A page that wants to show it once must make it before saving.
func NewDestinationSecret() string {
	key := make([]byte, 24)
	_, _ = rand.Read(key) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// HideDestinationSecret keeps a saved secret from being shown again, even to an admin.
func HideDestinationSecret(e *core.RecordEnrichEvent) error {
	e.Record.Set("secret", hiddenSecret)
	return e.Next()
}

// SaveDestination tidies a new or changed destination, and refuses one that
// could not work. An empty secret keeps the saved one, or else gets a new one.
func SaveDestination(e *core.RecordEvent) error {
	destination := e.Record
	destination.Set("name", payload.Line(destination.GetString("name"), 80))
	for _, tidy := range []func(*core.Record) error{tidyURL, tidySecret, tidyTypes, tidyFormat} {
		if err := tidy(destination); err != nil {
			return err
		}
	}
	// An edit must not undo the pause that a 410 brought meanwhile.
	destination.IgnoreUnchangedFields(true)
	return e.Next()
}

func tidyURL(destination *core.Record) error {
	text := strings.TrimSpace(destination.GetString("url"))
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

func tidySecret(destination *core.Record) error {
	secret := strings.TrimSpace(destination.GetString("secret"))
	if secret == "" || secret == hiddenSecret {
		secret = cmp.Or(destination.Original().GetString("secret"), NewDestinationSecret())
	}
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return invalid("secret", "The secret has a line break or another control character inside. Copy it again.")
	}
	if _, err := route.SigningKey(secret); err != nil {
		return invalid("secret", "What follows whsec_ must be base64. Copy all of the secret again.")
	}
	destination.Set("secret", secret)
	return nil
}

// betweenTypes finds the space in "a.paid b.paid", and not the one in GitLab's "Push Hook".
var betweenTypes = regexp.MustCompile(`([./:*][^\s,]*)[ \t]+`)

// tidyTypes takes a list, or one text with commas or line ends, and stores a list.
func tidyTypes(destination *core.Record) error {
	raw := []byte(cmp.Or(destination.GetString("types"), "null"))
	var given []string
	if json.Unmarshal(raw, &given) != nil {
		given = []string{""}
		if json.Unmarshal(raw, &given[0]) != nil {
			return invalid("types", `The event types must be a list of texts, such as ["order.paid", "invoice.*"].`)
		}
	}
	types := []string{}
	for name := range strings.FieldsFuncSeq(betweenTypes.ReplaceAllString(strings.Join(given, ","), "$1,"), func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		name = payload.Line(name, 300)
		if strings.Contains(strings.TrimSuffix(name, "*"), "*") {
			return invalid("types", fmt.Sprintf("In %q, * can only come last, as in invoice.*.", name))
		}
		if name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
		if len(types) > maxTypes {
			return invalid("types", fmt.Sprintf("A destination takes at most %d event types. One that ends in * stands for many.", maxTypes))
		}
	}
	destination.Set("types", types)
	return nil
}

func tidyFormat(destination *core.Record) error {
	format := cmp.Or(strings.ToLower(strings.TrimSpace(destination.GetString("format"))), store.FormatStandard)
	if format != store.FormatStandard && format != store.FormatSlack {
		return invalid("format", "The format must be standard or slack.")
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
		message := fmt.Sprintf("The destination %s takes this source's events. Delete it or give it another source first.", title)
		return router.NewBadRequestError(message, invalid("source", message))
	}
	if err := ignoreNoRows(err); err != nil {
		return err
	}
	return e.Next()
}
