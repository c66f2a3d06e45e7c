package manifest

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/access/token"
	destinationkind "onceover/hooks/deliver/kind"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

// inventory reads an inbox's records.
type inventory struct {
	Inbox
	slugs, ids map[string]string // of the sources, each by the other
}

func newInventory(in Inbox) *inventory {
	return &inventory{Inbox: in, slugs: map[string]string{}, ids: map[string]string{}}
}

// load returns a kind's records by their identity. Sources must be loaded first.
func (in *inventory) load(k kind) (*core.Collection, map[string]*core.Record, error) {
	collection, err := in.App.FindCachedCollectionByNameOrId(k.section)
	if err != nil {
		return nil, nil, err
	}
	all, err := in.App.FindAllRecords(collection)
	found := map[string]*core.Record{}
	for _, record := range all {
		if k.holds(record) && token.Within(in.Scope, record) {
			in.remember(record)
			found[identity(in.key(k, record))] = record
		}
	}
	return collection, found, err
}

func (in *inventory) remember(record *core.Record) {
	if record.Collection().Name == "sources" {
		slug := record.GetString("slug")
		in.slugs[record.Id] = slug
		in.ids[slug] = record.Id
	}
}

func (in *inventory) key(k kind, record *core.Record) (key []string) {
	for _, name := range k.key {
		text := record.GetString(name)
		if name == "source" {
			text = in.slugs[text]
		}
		key = append(key, text)
	}
	return key
}

// fixed reports whether a field is the server's own to set.
func (in *inventory) fixed(record *core.Record, field string) bool {
	isDefaultSource := record.Collection().Name == "sources" && record.GetString("slug") == store.DefaultSlug
	return in.FixedToken && isDefaultSource && field == "secret"
}

// setting is a field that is not at its default, or one key of a field that is an object.
type setting struct {
	field, key string
	value      gjson.Result
	secret     bool
}

func (s setting) name() string { return strings.TrimSuffix(s.field+"."+s.key, ".") }

func find(settings []setting, name string) setting {
	if i := slices.IndexFunc(settings, func(s setting) bool { return strings.EqualFold(s.name(), name) }); i >= 0 {
		return settings[i]
	}
	return setting{}
}

// settings describes a record the same way for an export and for a comparison.
func (in *inventory) settings(k kind, record *core.Record) (settings []setting) {
	for _, field := range k.fields(record.Collection()) {
		name := field.GetName()
		var text []byte
		if field.Type() == core.FieldTypeRelation {
			text, _ = json.Marshal(in.slugs[record.GetString(name)]) // texts always encode
		} else {
			text, _ = json.Marshal(record.Get(name)) // as it does for the records API
		}
		switch v := gjson.ParseBytes(text); {
		case v.IsObject():
			parts := v.Map()
			for _, key := range slices.Sorted(maps.Keys(parts)) {
				if !isDefault(parts[key]) {
					settings = append(settings, setting{name, key, parts[key], isSecret(field, key)})
				}
			}
		case name == "open": // either value is stated where it can matter, since leaving it out changes nothing
			if kind, known := preset.Find(record.GetString("preset")); known && kind.MayBeOpen {
				settings = append(settings, setting{field: name, value: v})
			}
		case !isDefault(v):
			secret := isSecret(field, "") ||
				name == "url" && secretURL(v.Str, record.GetString("format")) ||
				(name == "body" || name == "when") && secretInJQ(v.Str)
			settings = append(settings, setting{name, "", v, secret})
		}
	}
	return settings
}

func isDefault(v gjson.Result) bool {
	return slices.Contains([]string{`""`, "0", "false", "null", "[]"}, v.Raw)
}

// generatedOption is generated for a source that has none, so a file that leaves it out must keep it.
const generatedOption = "verify_token"

func isSecret(field core.Field, key string) bool { return field.GetHidden() || key == generatedOption }

// plainPath is made of short words, and so cannot be what lets a caller in.
var plainPath = regexp.MustCompile(`^(/(v\d{1,2}|[a-z]{1,14}([-_.][a-z]{1,14})*))*/?$`)

// secretURL errs towards yes: many services take an unguessable URL in place of a password.
func secretURL(text, format string) bool {
	if destinationkind.Of(format).ByMail {
		return false
	}
	u, err := url.Parse(text)
	if err != nil || destinationkind.Of(format).IsChat() {
		return true
	}
	return u.User != nil || u.RawQuery != "" || u.Fragment != "" || !plainPath.MatchString(u.Path)
}

var (
	jqText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// jqPair matches a key that is given, or compared with, a long quoted text.
	jqPair = regexp.MustCompile(`([\w-]+)"?\s*(?::|[=!]?=)\s*"[^"\\]{8,}"`)
)

// secretInJQ finds a key that was typed into an expression, such as PagerDuty's routing_key.
func secretInJQ(expression string) bool {
	looksSecret := func(text string) bool { return redact.HideSecrets(text) != text }
	namesSecret := func(pair []string) bool { return redact.IsSecretKey(pair[1]) || strings.HasSuffix(pair[1], "_key") }
	return slices.ContainsFunc(jqText.FindAllString(expression, -1), looksSecret) ||
		slices.ContainsFunc(jqPair.FindAllStringSubmatch(expression, -1), namesSecret)
}
