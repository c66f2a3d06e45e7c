package destinations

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
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

// destinationNumbers are the form's whole numbers, with their limits.
var destinationNumbers = []struct {
	field, what string
	most        int
}{{"wait_seconds", "The wait", 86400}, {"max_per_minute", "The requests a minute", 1_000_000}, {"concurrency", "The requests at once", 64}}

func (p *Pages) newDestination(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	form := url.Values{"source": {query.Get("source")}, "format": {query.Get("format")}}
	if query.Get("for") == "digest" {
		form = url.Values{"name": {"Daily digest"}, "format": {chat.Slack}, "types": {"!*"}}
	}
	return p.Show(e, view.DestinationForm(p.destinationForm(nil, views.Form{Values: form})))
}

func (p *Pages) editDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.Show(e, view.DestinationForm(p.destinationForm(record, savedDestination(record, ""))))
}

// destinationForm is for a new destination when record is nil or not saved yet.
func (p *Pages) destinationForm(record *core.Record, form views.Form) view.DestinationFormPage {
	page := view.DestinationFormPage{Sources: p.Sources.All(), Form: form, Conditions: conditionsOf(form.Values)}
	if record != nil && !record.IsNew() {
		saved := record.Original()
		page.ID, page.OwnSecret = record.Id, saved.GetString("format") == store.FormatOriginal && saved.GetString("secret") != ""
	}
	return page
}

func savedDestination(record *core.Record, problem string) views.Form {
	form := url.Values{"types": {strings.Join(record.GetStringSlice("types"), ", ")}, views.VersionField: {record.GetString("updated_at")},
		"in_order": web.Checked(record.GetBool("in_order"))}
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
	refuse := func(field, problem string) *views.Form { return new(web.RefusedForm(e, field, problem)) }
	for _, number := range destinationNumbers {
		n, ok := web.WholeNumber(e, number.field, number.most)
		if !ok {
			return refuse(number.field, fmt.Sprintf("%s must be a whole number up to %d, or empty.", number.what, number.most))
		}
		record.Set(number.field, n)
	}
	for _, field := range []string{"name", "slug", "source", "format", "body"} {
		record.Set(field, web.Trimmed(e, field))
	}
	for _, field := range []string{"url", "secret"} { // which the form does not show
		record.Set(field, cmp.Or(web.Trimmed(e, field), record.GetString(field)))
	}
	if web.Trimmed(e, "source_secret") != "" && web.Trimmed(e, "secret") == "" {
		record.Set("secret", "")
	}
	record.Set("types", web.ListOf(e, "types"))
	record.Set("in_order", web.Trimmed(e, "in_order") != "")

	// Checked alone first, so that a position is one in what the admin wrote.
	if _, err := filter.Compile(web.Trimmed(e, "when")); err != nil {
		return refuse("when", "The filter is not valid jq: "+err.Error())
	}
	filter, err := filter.Filter(conditionsOf(e.Request.PostForm), e.Request.PostFormValue("when"))
	if err != nil {
		return refuse("field", err.Error())
	}
	record.Set("when", filter)

	headers := map[string]string{}
	for line := range strings.Lines(web.Trimmed(e, "headers")) {
		name, value, found := strings.Cut(line, ":")
		if _, twice := headers[name]; twice || !found && strings.TrimSpace(line) != "" {
			return refuse("headers", "Write each header once, on a line of its own, as Name: value.")
		}
		if found {
			headers[name] = value
		}
	}
	record.Set("headers", headers)

	if text := web.Trimmed(e, "start_at"); text != "" && record.IsNew() {
		start, err := time.ParseInLocation("2006-01-02T15:04", text, web.ZoneOf(e))
		if err != nil {
			return refuse("start_at", "Give the start a date and a time, such as 2026-03-31T08:00.")
		}
		record.Set("start_at", start)
	}
	return nil
}

// previewDestination saves and sends nothing, so it may be repeated.
func (p *Pages) previewDestination(e *core.RequestEvent) error {
	record, err := web.NewRecord(e, "destinations")
	if id := web.Trimmed(e, "id"); id != "" {
		record, err = e.App.FindRecordById("destinations", id)
	}
	if err != nil {
		return err
	}
	page := p.destinationForm(record, web.RefusedForm(e, "", ""))
	if page.Preview, err = p.preview(e, record); err != nil {
		return err
	}
	return p.Show(e, view.DestinationForm(page))
}

func (p *Pages) preview(e *core.RequestEvent, row *core.Record) (preview *view.DestinationPreview, err error) {
	if refused := readDestination(e, row); refused != nil {
		return &view.DestinationPreview{Problem: refused.Problem}, nil
	}
	if row.GetString("url") == "" && row.GetString("format") == chat.Email {
		row.Set("url", "mailto:you@example.com")
	}
	row.Set("url", cmp.Or(row.GetString("url"), "https://app.example.com"))
	draft, err := destination.DraftDestination(row)
	if _, problem, ok := record.Problem(err); ok {
		return &view.DestinationPreview{Problem: problem}, nil
	}
	preview = &view.DestinationPreview{Filter: draft.When, Signing: p.Forwarder.Signing(draft)}
	if start := row.GetDateTime("start_at"); row.IsNew() && !start.IsZero() {
		tallies, err := p.Forwarder.Count(e.Request.Context(), store.Filter{From: start.Time()}, draft)
		if err != nil {
			return nil, err
		}
		preview.Start, preview.Stored = web.Trimmed(e, "start_at"), tallies[0].Taken
	}
	preview.Preview, err = p.Forwarder.Preview(e.Request.Context(), draft)
	return preview, err
}

func (p *Pages) createDestination(e *core.RequestEvent) error {
	record, err := web.NewRecord(e, "destinations")
	if err != nil {
		return err
	}
	if start := web.Trimmed(e, "start_at"); start == "" || start == web.Trimmed(e, view.CountedField) {
		return p.saveDestination(e, record)
	}
	// Stored events are never sent before their count has been shown.
	page := p.destinationForm(record, web.RefusedForm(e, "start_at", "Nothing is saved yet. See in the preview how many stored events will be forwarded, then save again."))
	if web.Trimmed(e, "secret") != "" {
		page.Form.Problem += " Paste the secret again too."
	}
	if page.Preview, err = p.preview(e, record); err != nil {
		return err
	}
	page.Form.Problem = cmp.Or(page.Preview.Problem, page.Form.Problem)
	return p.Refuse(e, view.DestinationForm(page))
}

func (p *Pages) updateDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if web.Outdated(e, record) {
		return p.Render(e, http.StatusConflict, view.DestinationForm(p.destinationForm(record, savedDestination(record, web.ChangedMeanwhile))))
	}
	return p.saveDestination(e, record)
}

func (p *Pages) saveDestination(e *core.RequestEvent, record *core.Record) (err error) {
	refused := readDestination(e, record)
	var made string
	if format := cmp.Or(record.GetString("format"), store.FormatStandard); format == store.FormatStandard && record.GetString("secret") == "" {
		made = destination.NewDestinationSecret()
		record.Set("secret", made)
	}
	if refused == nil {
		if refused, err = web.Save(e, record); err != nil {
			return err
		}
	}
	switch {
	case refused != nil:
		return p.Refuse(e, view.DestinationForm(p.destinationForm(record, *refused)))
	case made == "":
		return p.Done(e, "/destinations/"+record.Id, views.Good, "The destination is saved.")
	}
	page, err := p.destinationPage(e, record.Id)
	if err != nil {
		return err
	}
	page.NewSecret = made
	return p.ShowOnce(e, "/destinations/"+record.Id, view.Destination(page))
}
