package destination

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
	"golang.org/x/net/http/httpguts"

	"onceover/hooks/event/filter"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/store/record"
)

// maxHeaders bounds the work that is done for each event.
const maxHeaders = 30

func normaliseTypes(destination *core.Record) error {
	return record.NormaliseTypes(destination, "types")
}

func normaliseExpressions(destination *core.Record) error {
	for field, name := range map[string]string{"when": "filter", "body": "reshaping", "key": "key"} {
		text := strings.TrimSpace(strings.ReplaceAll(destination.GetString(field), "\r\n", "\n"))
		if _, err := filter.Compile(text); err != nil {
			return record.Invalid(field, fmt.Sprintf("The %s is not valid jq: %s.", name, err))
		}
		destination.Set(field, text)
	}
	return nil
}

// checkOrderAndAnswers refuses settings that would do nothing, or that work against each other.
func checkOrderAndAnswers(destination *core.Record) error {
	debounces, answers := destination.GetInt("debounce_seconds") > 0, destination.GetBool("answers")
	switch {
	case debounces && destination.GetString("key") == "":
		return record.Invalid("key", "Debouncing needs a key, which says what events are about the same thing.")
	case answers && !KindOf(destination).AsSender:
		return record.Invalid("answers", "Only a destination that gets the sender's original request can answer it.")
	case answers && (debounces || destination.GetBool("in_order")):
		return record.Invalid("answers", "A destination that answers is called at once, so it cannot also go in order or be debounced.")
	}
	return nil
}

// normaliseHeaders stores names in canonical form. A value that reads as hidden keeps the saved one.
func normaliseHeaders(destination *core.Record) error {
	var given map[string]string
	text := destination.GetString("headers")
	if text != `""` && json.Unmarshal([]byte(cmp.Or(text, "null")), &given) != nil {
		return record.Invalid("headers", `The headers must be an object of texts, such as {"X-Api-Key": "abc"}.`)
	}
	if len(given) > maxHeaders {
		return record.Invalid("headers", fmt.Sprintf("A destination takes at most %d headers.", maxHeaders))
	}
	saved := headersOf(destination.Original())
	headers := map[string]string{}
	for name, value := range given {
		name = http.CanonicalHeaderKey(strings.TrimSpace(name))
		value = strings.TrimSpace(value)
		_, twice := headers[name]
		_, kept := saved[name]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return record.Invalid("headers", "A header's name takes letters, digits and -, with no spaces.")
		case !httpguts.ValidHeaderFieldValue(value):
			return record.Invalid("headers", "The value of "+name+" has a line break or another control character inside. Copy it again.")
		case filter.Reserved(name):
			return record.Invalid("headers", "Onceover sets "+name+" itself.")
		case name == "Host" && value != record.Hidden && !httpclient.IsHost(value):
			return record.Invalid("headers", "Host takes a name and at most a port, such as shop.test.")
		case twice:
			return record.Invalid("headers", name+" is there twice.")
		case value == record.Hidden && !kept:
			return record.Invalid("headers", "No value is saved for "+name+". Give it one.")
		case value == record.Hidden:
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
		hidden[name] = record.Hidden
	}
	return hidden
}

// checkStart goes by the clock that PocketBase dates the record with.
func checkStart(destination *core.Record) error {
	start := destination.GetDateTime("start_at")
	switch {
	case !destination.IsNew() && !start.Equal(destination.Original().GetDateTime("start_at")):
		return record.Invalid("start_at", "The start can be given only for a new destination. To resend stored events, search for them in the feed.")
	case destination.IsNew() && start.Time().After(types.NowDateTime().Time().Add(time.Minute)):
		return record.Invalid("start_at", "The start is in the future. Leave it empty to begin with the next event.")
	}
	return nil
}
