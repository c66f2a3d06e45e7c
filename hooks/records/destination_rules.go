package records

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/net/http/httpguts"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/route"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// These bound the work that is done for each event.
const (
	maxTypes   = 100
	maxHeaders = 30
)

// betweenTypes matches a space that separates two types, as in "a.paid b.paid", and not one inside a type,
// as in GitLab's "Push Hook".
var betweenTypes = regexp.MustCompile(`([./:*][^\s,]*)[ \t]+|[ \t]+(!)`)

func tidyDestinationTypes(destination *core.Record) error { return tidyTypes(destination, "types") }

// tidyTypes takes a list, or one text with commas or line ends, and stores a list.
func tidyTypes(record *core.Record, field string) error {
	raw := []byte(cmp.Or(record.GetString(field), "null"))
	var given []string
	if json.Unmarshal(raw, &given) != nil {
		given = []string{""}
		if json.Unmarshal(raw, &given[0]) != nil {
			return invalid(field, `The event types must be a list of texts, such as ["order.paid", "invoice.*"].`)
		}
	}
	types := []string{}
	for name := range strings.FieldsFuncSeq(betweenTypes.ReplaceAllString(strings.Join(given, ","), "$1,$2"), func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		name = payload.Line(name, 300)
		if rest, leavesOut := strings.CutPrefix(name, "!"); leavesOut {
			if name = "!" + strings.TrimSpace(rest); name == "!" {
				return invalid(field, "Put the type to leave out after the !, as in !invoice.draft.")
			}
		}
		if strings.Contains(strings.TrimSuffix(name, "*"), "*") {
			return invalid(field, fmt.Sprintf("In %q, * can only come last, as in invoice.*.", name))
		}
		if name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
		if len(types) > maxTypes {
			return invalid(field, fmt.Sprintf("The list takes at most %d event types. One that ends in * stands for many.", maxTypes))
		}
	}
	record.Set(field, types)
	return nil
}

func tidyExpressions(destination *core.Record) error {
	for field, name := range map[string]string{"when": "filter", "body": "reshaping"} {
		text := strings.TrimSpace(strings.ReplaceAll(destination.GetString(field), "\r\n", "\n"))
		if _, err := route.Compile(text); err != nil {
			return invalid(field, fmt.Sprintf("The %s is not valid jq: %s.", name, err))
		}
		destination.Set(field, text)
	}
	if destination.GetString("body") != "" && destination.GetString("format") != store.FormatStandard {
		return invalid("body", "Only the standard format can be reshaped. Choose it, or leave the reshaping empty.")
	}
	return nil
}

// tidyHeaders stores names in canonical form. A value that reads as hidden keeps the saved one.
func tidyHeaders(destination *core.Record) error {
	var given map[string]string
	if text := destination.GetString("headers"); text != `""` && json.Unmarshal([]byte(cmp.Or(text, "null")), &given) != nil {
		return invalid("headers", `The headers must be an object of texts, such as {"X-Api-Key": "abc"}.`)
	}
	switch {
	case len(given) > maxHeaders:
		return invalid("headers", fmt.Sprintf("A destination takes at most %d headers.", maxHeaders))
	case len(given) > 0 && destination.GetString("format") == chat.Email:
		return invalid("headers", "An e-mail takes no further headers.")
	}
	saved, headers := headersOf(destination.Original()), map[string]string{}
	for name, value := range given {
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		_, twice := headers[name]
		_, kept := saved[name]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return invalid("headers", "A header's name takes letters, digits and -, with no spaces.")
		case !httpguts.ValidHeaderFieldValue(value):
			return invalid("headers", "The value of "+name+" has a line break or another control character inside. Copy it again.")
		case route.Reserved(name):
			return invalid("headers", "Onceover sets "+name+" itself.")
		case twice:
			return invalid("headers", name+" is there twice.")
		case value == hiddenSecret && !kept:
			return invalid("headers", "No value is saved for "+name+". Give it one.")
		case value == hiddenSecret:
			value = saved[name]
		}
		headers[name] = value
	}
	destination.Set("headers", headers)
	return nil
}

func headersOf(destination *core.Record) (headers map[string]string) {
	_ = destination.UnmarshalJSONField("headers", &headers) // none, unless they are an object of texts
	return headers
}

// HiddenHeaders returns a destination's headers as they are shown.
func HiddenHeaders(destination *core.Record) map[string]string {
	hidden := map[string]string{}
	for name := range headersOf(destination) {
		hidden[name] = hiddenSecret
	}
	return hidden
}

func checkStart(destination *core.Record) error {
	start := destination.GetDateTime("start_at")
	switch {
	case !destination.IsNew() && !start.Equal(destination.Original().GetDateTime("start_at")):
		return invalid("start_at", "The start can be given only for a new destination. To forward stored events now, search for them in the feed.")
	case destination.IsNew() && start.Time().After(time.Now().Add(time.Minute)):
		return invalid("start_at", "The start is in the future. Leave it empty to begin with the next event.")
	}
	return nil
}
