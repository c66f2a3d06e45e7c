package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/event/filter"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/views"
)

// destinationNumbers are the form's whole numbers, with their limits.
var destinationNumbers = []struct {
	field, what string
	most        int
}{{"wait_seconds", "The wait", 86400}, {"max_per_minute", "The requests a minute", 1_000_000}, {"concurrency", "The requests at once", 64}}

func (s *Site) newDestination(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	form := url.Values{"source": {query.Get("source")}, "format": {query.Get("format")}}
	if query.Get("for") == "digest" {
		form = url.Values{"name": {"Daily digest"}, "format": {chat.Slack}, "types": {"!*"}}
	}
	return s.show(e, views.DestinationForm(s.destinationForm(nil, views.Form{Values: form})))
}

func (s *Site) editDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return s.show(e, views.DestinationForm(s.destinationForm(record, savedDestination(record, ""))))
}

// destinationForm is for a new destination when record is nil or not saved yet.
func (s *Site) destinationForm(record *core.Record, form views.Form) views.DestinationFormPage {
	page := views.DestinationFormPage{Sources: s.Sources.All(), Form: form, Conditions: conditionsOf(form.Values)}
	if record != nil && !record.IsNew() {
		saved := record.Original()
		page.ID, page.OwnSecret = record.Id, saved.GetString("format") == store.FormatOriginal && saved.GetString("secret") != ""
	}
	return page
}

func savedDestination(record *core.Record, problem string) views.Form {
	form := url.Values{"types": {strings.Join(record.GetStringSlice("types"), ", ")}, views.VersionField: {record.GetString("updated_at")},
		"in_order": checked(record.GetBool("in_order"))}
	for _, field := range []string{"name", "slug", "source", "format", "body"} {
		form.Set(field, record.GetString(field))
	}
	for _, number := range destinationNumbers {
		if record.GetInt(number.field) > 0 {
			form.Set(number.field, record.GetString(number.field))
		}
	}
	if record.GetString("format") == chat.Email {
		form.Set("url", record.GetString("url")) // addresses are no secret
	}
	conditions, more := filter.Conditions(record.GetString("when"))
	form.Set("when", more)
	for _, c := range conditions {
		form.Add("field", c.Field)
		form.Add("comparison", c.Comparison)
		form.Add("value", c.Value)
	}
	headers := destination.HiddenHeaders(record)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		form.Set("headers", form.Get("headers")+name+": "+headers[name]+"\n")
	}
	return views.Form{Values: form, Problem: problem}
}

// conditionsOf returns the form's rows that name a field.
func conditionsOf(form url.Values) (conditions []filter.Condition) {
	for i := range min(len(form["field"]), len(form["comparison"]), len(form["value"])) {
		c := filter.Condition{Field: strings.TrimSpace(form["field"][i]), Comparison: form["comparison"][i], Value: strings.TrimSpace(form["value"][i])}
		if c.Field != "" || c.Value != "" {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// readDestination puts the form into a record, or returns the form with what cannot be read.
func readDestination(e *core.RequestEvent, record *core.Record) (refused *views.Form) {
	refuse := func(field, problem string) *views.Form { return new(refusedForm(e, field, problem)) }
	for _, number := range destinationNumbers {
		n, ok := wholeNumber(e, number.field, number.most)
		if !ok {
			return refuse(number.field, fmt.Sprintf("%s must be a whole number up to %d, or empty.", number.what, number.most))
		}
		record.Set(number.field, n)
	}
	for _, field := range []string{"name", "slug", "source", "format", "body"} {
		record.Set(field, trimmed(e, field))
	}
	for _, field := range []string{"url", "secret"} { // which the form does not show
		record.Set(field, cmp.Or(trimmed(e, field), record.GetString(field)))
	}
	if trimmed(e, "source_secret") != "" && trimmed(e, "secret") == "" {
		record.Set("secret", "")
	}
	record.Set("types", listOf(e, "types"))
	record.Set("in_order", trimmed(e, "in_order") != "")

	// Checked alone first, so that a position is one in what the admin wrote.
	if _, err := filter.Compile(trimmed(e, "when")); err != nil {
		return refuse("when", "The filter is not valid jq: "+err.Error())
	}
	filter, err := filter.Filter(conditionsOf(e.Request.PostForm), e.Request.PostFormValue("when"))
	if err != nil {
		return refuse("field", err.Error())
	}
	record.Set("when", filter)

	headers := map[string]string{}
	for line := range strings.Lines(trimmed(e, "headers")) {
		name, value, found := strings.Cut(line, ":")
		if _, twice := headers[name]; twice || !found && strings.TrimSpace(line) != "" {
			return refuse("headers", "Write each header once, on a line of its own, as Name: value.")
		}
		if found {
			headers[name] = value
		}
	}
	record.Set("headers", headers)

	if text := trimmed(e, "start_at"); text != "" && record.IsNew() {
		start, err := time.ParseInLocation("2006-01-02T15:04", text, zoneOf(e))
		if err != nil {
			return refuse("start_at", "Give the start a date and a time, such as 2026-03-31T08:00.")
		}
		record.Set("start_at", start)
	}
	return nil
}

// previewDestination saves and sends nothing, so it may be repeated.
func (s *Site) previewDestination(e *core.RequestEvent) error {
	record, err := newRecord(e, "destinations")
	if id := trimmed(e, "id"); id != "" {
		record, err = e.App.FindRecordById("destinations", id)
	}
	if err != nil {
		return err
	}
	page := s.destinationForm(record, refusedForm(e, "", ""))
	if page.Preview, err = s.preview(e, record); err != nil {
		return err
	}
	return s.show(e, views.DestinationForm(page))
}

func (s *Site) preview(e *core.RequestEvent, row *core.Record) (p *views.DestinationPreview, err error) {
	if refused := readDestination(e, row); refused != nil {
		return &views.DestinationPreview{Problem: refused.Problem}, nil
	}
	if row.GetString("url") == "" && row.GetString("format") == chat.Email {
		row.Set("url", "mailto:you@example.com")
	}
	row.Set("url", cmp.Or(row.GetString("url"), "https://app.example.com"))
	draft, err := destination.DraftDestination(row)
	if _, problem, ok := record.Problem(err); ok {
		return &views.DestinationPreview{Problem: problem}, nil
	}
	p = &views.DestinationPreview{Filter: draft.When, Signing: s.Forwarder.Signing(draft)}
	if start := row.GetDateTime("start_at"); row.IsNew() && !start.IsZero() {
		tallies, err := s.Forwarder.Count(e.Request.Context(), store.Filter{From: start.Time()}, draft)
		if err != nil {
			return nil, err
		}
		p.Start, p.Stored = trimmed(e, "start_at"), tallies[0].Taken
	}
	p.Preview, err = s.Forwarder.Preview(e.Request.Context(), draft)
	return p, err
}

func (s *Site) createDestination(e *core.RequestEvent) error {
	record, err := newRecord(e, "destinations")
	if err != nil {
		return err
	}
	if start := trimmed(e, "start_at"); start == "" || start == trimmed(e, views.CountedField) {
		return s.saveDestination(e, record)
	}
	// Stored events are never sent before their count has been shown.
	page := s.destinationForm(record, refusedForm(e, "start_at", "Nothing is saved yet. See in the preview how many stored events will be forwarded, then save again."))
	if trimmed(e, "secret") != "" {
		page.Form.Problem += " Paste the secret again too."
	}
	if page.Preview, err = s.preview(e, record); err != nil {
		return err
	}
	page.Form.Problem = cmp.Or(page.Preview.Problem, page.Form.Problem)
	return s.refuse(e, views.DestinationForm(page))
}

func (s *Site) updateDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if outdated(e, record) {
		return s.render(e, http.StatusConflict, views.DestinationForm(s.destinationForm(record, savedDestination(record, changedMeanwhile))))
	}
	return s.saveDestination(e, record)
}

func (s *Site) saveDestination(e *core.RequestEvent, record *core.Record) (err error) {
	refused := readDestination(e, record)
	var made string
	if format := cmp.Or(record.GetString("format"), store.FormatStandard); format == store.FormatStandard && record.GetString("secret") == "" {
		made = destination.NewDestinationSecret()
		record.Set("secret", made)
	}
	if refused == nil {
		if refused, err = save(e, record); err != nil {
			return err
		}
	}
	switch {
	case refused != nil:
		return s.refuse(e, views.DestinationForm(s.destinationForm(record, *refused)))
	case made == "":
		return s.done(e, "/destinations/"+record.Id, views.Good, "The destination is saved.")
	}
	page, err := s.destinationPage(e, record.Id)
	if err != nil {
		return err
	}
	page.NewSecret = made
	return s.showOnce(e, "/destinations/"+record.Id, views.Destination(page))
}
