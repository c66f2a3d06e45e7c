package destinations

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/filter"
	"onceover/hooks/platform/clock"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

// destinationFields is the form as it is posted.
type destinationFields struct {
	ID     string `form:"id"` // only a preview reads it
	Name   string `form:"name"`
	Slug   string `form:"slug"`
	Format string `form:"format"`
	// The form never shows a saved URL or secret, so an empty one keeps it.
	URL          string `form:"url"`
	Secret       string `form:"secret"`
	SourceSecret bool   `form:"source_secret"`

	Source  string   `form:"source"`
	Types   web.List `form:"types"`
	When    string   `form:"when"`
	Body    string   `form:"body"`
	Headers string   `form:"headers"`

	WaitSeconds  web.Number `form:"wait_seconds"`
	MaxPerMinute web.Number `form:"max_per_minute"`
	Concurrency  web.Number `form:"concurrency"`
	InOrder      bool       `form:"in_order"`
	Answers      bool       `form:"answers"`

	// KeyKind is a kind of reference, in place of the jq in Key.
	KeyKind         string     `form:"key_kind"`
	Key             string     `form:"key"`
	DebounceSeconds web.Number `form:"debounce_seconds"`

	TimeoutSeconds web.Number `form:"timeout_seconds"`
	AcceptStatuses string     `form:"accept_statuses"`
	CA             string     `form:"ca"`

	StartAt string `form:"start_at"`
	Counted string `form:"counted"` // the start whose count of events the page has shown
}

type numberField struct {
	name, label string
	value       web.Number
	most        int
}

func (f destinationFields) numbers() []numberField {
	return []numberField{
		{"wait_seconds", "The wait", f.WaitSeconds, 86400},
		{"max_per_minute", "The requests a minute", f.MaxPerMinute, 1_000_000},
		{"concurrency", "The requests at once", f.Concurrency, forward.MaxConcurrency},
		{"debounce_seconds", "The seconds of quiet", f.DebounceSeconds, 3600},
		{"timeout_seconds", "The seconds to answer", f.TimeoutSeconds, 600},
	}
}

// fill puts the form into a record, or returns the form with what cannot be read.
func (f destinationFields) fill(e *core.RequestEvent, row *core.Record, now time.Time) (refused *views.Form) {
	refuse := func(field, problem string) *views.Form { return new(web.RefusedForm(e, field, problem)) }
	for _, number := range f.numbers() {
		if !number.value.UpTo(number.most) {
			return refuse(number.name, fmt.Sprintf("%s must be a whole number up to %d, or empty.", number.label, number.most))
		}
		row.Set(number.name, int(number.value))
	}
	row.Set("name", f.Name)
	row.Set("slug", f.Slug)
	row.Set("format", f.Format)
	row.Set("url", cmp.Or(f.URL, row.GetString("url")))
	if f.Secret != "" || f.SourceSecret {
		row.Set("secret", f.Secret)
	}
	row.Set("source", f.Source)
	row.Set("types", f.Types.Items)
	row.Set("body", f.Body)
	row.Set("in_order", f.InOrder)
	row.Set("answers", f.Answers)
	row.Set("key", f.Key)
	if f.KeyKind != "" {
		if strings.TrimSpace(f.Key) != "" {
			return refuse("key", "Choose a key or write one in jq, but not both.")
		}
		row.Set("key", forward.KeyOfKind(f.KeyKind))
	}
	row.Set("accept_statuses", []string{f.AcceptStatuses})
	row.Set("ca", f.CA)

	// Checked alone first, so that a position is one in what the admin wrote.
	if _, err := filter.Compile(f.When); err != nil {
		return refuse("when", "The filter is not valid jq: "+err.Error())
	}
	when, err := filter.Filter(conditionsOf(e.Request.PostForm), f.When)
	if err != nil {
		return refuse("field", err.Error())
	}
	row.Set("when", when)

	headers, ok := parseHeaders(f.Headers)
	if !ok {
		return refuse("headers", "Write each header once, on a line of its own, as Name: value.")
	}
	row.Set("headers", headers)

	if f.StartAt != "" && row.IsNew() {
		start, err := clock.ParseMoment("the start", f.StartAt, now)
		if err != nil {
			return refuse("start_at", "Give the start a date and a time, such as 2026-03-31T08:00.")
		}
		row.Set("start_at", start)
	}
	return nil
}

func parseHeaders(text string) (headers map[string]string, ok bool) {
	headers = map[string]string{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if _, twice := headers[name]; twice || !found {
			return nil, false
		}
		headers[name] = value
	}
	return headers, true
}

// conditionsOf returns the form's rows that are filled in. A row is three inputs that repeat, matched by their
// place, which a decoder that drops empty values would lose.
func conditionsOf(form url.Values) (conditions []filter.Condition) {
	for i := range min(len(form["field"]), len(form["comparison"]), len(form["value"])) {
		c := filter.Condition{
			Field:      strings.TrimSpace(form["field"][i]),
			Comparison: form["comparison"][i],
			Value:      strings.TrimSpace(form["value"][i]),
		}
		if c.Field != "" || c.Value != "" {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

var conditionFields = []string{"field", "comparison", "value"}

func setConditions(form url.Values, conditions []filter.Condition) {
	for _, name := range conditionFields {
		form.Del(name)
	}
	for _, c := range conditions {
		form.Add("field", c.Field)
		form.Add("comparison", c.Comparison)
		form.Add("value", c.Value)
	}
}

// savedDestination returns the form of a saved record.
func savedDestination(row *core.Record) url.Values {
	form := url.Values{
		"types":           {strings.Join(row.GetStringSlice("types"), ", ")},
		"accept_statuses": {view.Statuses(destination.StatusesOf(row))},
		"in_order":        web.Checked(row.GetBool("in_order")),
		"answers":         web.Checked(row.GetBool("answers")),
		web.SavedAt:       {row.GetString("updated_at")},
	}
	for _, field := range []string{"name", "slug", "source", "format", "body", "ca"} {
		form.Set(field, row.GetString(field))
	}
	if kind := forward.KindOfKey(row.GetString("key")); kind != "" {
		form.Set("key_kind", kind)
	} else {
		form.Set("key", row.GetString("key"))
	}
	for _, number := range (destinationFields{}).numbers() {
		if row.GetInt(number.name) > 0 {
			form.Set(number.name, row.GetString(number.name))
		}
	}
	if destination.KindOf(row).ByMail {
		form.Set("url", row.GetString("url")) // addresses are no secret
	}
	conditions, more := filter.Conditions(row.GetString("when"))
	form.Set("when", more)
	setConditions(form, conditions)
	headers := destination.HiddenHeaders(row)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		form.Set("headers", form.Get("headers")+name+": "+headers[name]+"\n")
	}
	return form
}
