package destinations

import (
	"cmp"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

func (p *Pages) newDestination(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	form := url.Values{"source": {query.Get("source")}, "format": {query.Get("format")}, "answers": {query.Get("answers")}}
	if query.Get("for") == "digest" {
		form = url.Values{"name": {"Daily digest"}, "format": {kind.Slack.Name}, "types": {"!*"}}
	}
	return p.Show(e, view.DestinationForm(p.destinationForm(e, nil, views.Form{Values: form})))
}

func (p *Pages) editDestination(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.Show(e, view.DestinationForm(p.destinationForm(e, record, views.Form{Values: savedDestination(record)})))
}

// destinationForm is for a new destination when record is nil or not saved yet.
func (p *Pages) destinationForm(e *core.RequestEvent, record *core.Record, form views.Form) view.DestinationFormPage {
	page := view.DestinationFormPage{Sources: p.Sources.All(), Form: form, Conditions: conditionsOf(form.Values)}
	// If they cannot be read, the usual ones are still offered.
	page.KeyKinds, _ = p.Forwarder.ReferenceKinds(e.Request.Context(), form.Values.Get("source"))
	if record != nil && !record.IsNew() {
		saved := record.Original()
		page.ID = record.Id
		page.OwnSecret = destination.KindOf(saved).AsSender && saved.GetString("secret") != ""
	}
	return page
}

// previewDestination saves and sends nothing, so it may be repeated.
func (p *Pages) previewDestination(e *core.RequestEvent) error {
	fields, err := web.Fields[destinationFields](e)
	if err != nil {
		return err
	}
	record, err := web.NewRecord(e, "destinations")
	if fields.ID != "" {
		record, err = e.App.FindRecordById("destinations", fields.ID)
	}
	if err != nil {
		return err
	}
	page := p.destinationForm(e, record, web.RefusedForm(e, "", ""))
	if page.Preview, err = p.preview(e, fields, record); err != nil {
		return err
	}
	return p.Show(e, view.DestinationForm(page))
}

func (p *Pages) preview(
	e *core.RequestEvent, fields destinationFields, row *core.Record,
) (preview *view.DestinationPreview, err error) {
	if refused := fields.fill(e, row, p.Now(e)); refused != nil {
		return &view.DestinationPreview{Problem: refused.Problem}, nil
	}
	row.Set("url", cmp.Or(row.GetString("url"), destination.KindOf(row).ExampleURL, "https://app.example.com"))
	draft, err := destination.Draft(row)
	if _, problem, ok := record.Problem(err); ok {
		return &view.DestinationPreview{Problem: problem}, nil
	}
	preview = &view.DestinationPreview{Filter: draft.When, Signing: p.Forwarder.Signing(draft)}
	if start := row.GetDateTime("start_at"); row.IsNew() && !start.IsZero() {
		tallies, err := p.Forwarder.Count(e.Request.Context(), store.Filter{From: start.Time()}, draft)
		if err != nil {
			return nil, err
		}
		preview.Start = fields.StartAt
		preview.Stored = tallies[0]
	}
	preview.Preview, err = p.Forwarder.Preview(e.Request.Context(), draft)
	return preview, err
}

func (p *Pages) createDestination(e *core.RequestEvent) error {
	fields, err := web.Fields[destinationFields](e)
	if err != nil {
		return err
	}
	record, err := web.NewRecord(e, "destinations")
	if err != nil {
		return err
	}
	if fields.StartAt == "" || fields.StartAt == fields.Counted {
		return p.saveDestination(e, fields, record)
	}
	// Stored events are never sent before their count has been shown.
	page := p.destinationForm(e, record, web.RefusedForm(e, "start_at", "Nothing is saved yet. See in the preview how many stored events will be forwarded, then save again."))
	if page.Preview, err = p.preview(e, fields, record); err != nil {
		return err
	}
	page.Form.Problem = cmp.Or(page.Preview.Problem, page.Form.Problem)
	return p.Refuse(e, view.DestinationForm(page))
}

func (p *Pages) updateDestination(e *core.RequestEvent) error {
	fields, err := web.Fields[destinationFields](e)
	if err != nil {
		return err
	}
	record, err := e.App.FindRecordById("destinations", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	setConditions(e.Request.PostForm, conditionsOf(e.Request.PostForm)) // an empty row is no change
	if stale := web.Stale(e, savedDestination(record), conditionFields...); stale != nil {
		return p.RefuseForm(e, *stale, view.DestinationForm(p.destinationForm(e, record, *stale)))
	}
	return p.saveDestination(e, fields, record)
}

func (p *Pages) saveDestination(e *core.RequestEvent, fields destinationFields, record *core.Record) (err error) {
	refused := fields.fill(e, record, p.Now(e))
	var made string
	if destination.KindOf(record).OwnMessage && record.GetString("secret") == "" {
		made = destination.NewSecret()
		record.Set("secret", made)
	}
	if refused == nil {
		if refused, err = web.Save(e, record); err != nil {
			return err
		}
	}
	switch {
	case refused != nil:
		return p.Refuse(e, view.DestinationForm(p.destinationForm(e, record, *refused)))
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
