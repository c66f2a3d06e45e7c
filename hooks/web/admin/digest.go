package admin

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/digest"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/hooks/web/destinations"
	"onceover/views"
	view "onceover/views/admin"
	destinationsview "onceover/views/destinations"
)

func (p *Pages) digestPage(e *core.RequestEvent) error { return p.showDigest(e, nil) }

// digestSettings gives a digest that was never set the reader's zone.
func (p *Pages) digestSettings(e *core.RequestEvent) (d store.Digest, day time.Time, err error) {
	d, err = p.Store.Digest(e.Request.Context())
	d.Zone = cmp.Or(d.Zone, web.ZoneOf(e).String())
	day = store.DayStart(p.Store.Clock.Now().In(digest.ZoneOf(d)), 0)
	if e.Request.URL.Query().Get("day") != "today" {
		day = store.DayStart(day, -1)
	}
	return d, day, err
}

func (p *Pages) chatDestinations(e *core.RequestEvent) ([]destinationsview.DestinationRow, error) {
	rows, err := destinations.Rows(e.Request.Context(), p.Forwarder, p.Sources)
	return slices.DeleteFunc(rows, func(d destinationsview.DestinationRow) bool { return !d.Kind().IsChat() }), err
}

func (p *Pages) showDigest(e *core.RequestEvent, refused *views.Form) error {
	d, day, err := p.digestSettings(e)
	if err != nil {
		return err
	}
	message, err := p.Digests.Message(e.Request.Context(), day)
	if err != nil {
		return err
	}
	page := view.DigestPage{Digest: d, Preview: message.Text, Today: e.Request.URL.Query().Get("day") == "today"}
	page.ByFile = p.Owned.Digest()
	if page.Destinations, err = p.chatDestinations(e); err != nil {
		return err
	}
	page.Obstacle = digestObstacle(d, page.Destinations, e.App.Settings().SMTP.Enabled)
	page.Next = digest.Next(d, p.Store.Clock.Now())
	if refused != nil {
		page.Form = *refused
		return p.RefuseForm(e, *refused, view.Digest(page))
	}
	page.Form.Values = digestFields(d)
	return p.Show(e, view.Digest(page))
}

func digestFields(d store.Digest) url.Values {
	addresses, _ := url.PathUnescape(strings.TrimPrefix(d.Mailto, "mailto:")) // it was escaped when it was saved
	fields := url.Values{"to": {d.DestinationID}, "addresses": {strings.ReplaceAll(addresses, ",", ", ")},
		"at": {fmt.Sprintf("%02d:%02d", d.Minute/60, d.Minute%60)}, "zone": {d.Zone}}
	if d.Mailto != "" {
		fields.Set("to", view.ByMail)
	}
	return fields
}

func digestObstacle(d store.Digest, destinations []destinationsview.DestinationRow, canMail bool) string {
	i := slices.IndexFunc(destinations, func(row destinationsview.DestinationRow) bool {
		return row.ID == d.DestinationID
	})
	switch {
	case d.DestinationID != "" && i < 0:
		return "Its destination was deleted, or no longer takes chat messages. Choose another."
	case i >= 0 && destinations[i].Paused:
		return "Its destination is paused."
	case !canMail && (d.Mailto != "" || i >= 0 && destinations[i].Kind().ByMail):
		return "No mail server is set up. Turn on SMTP in the dashboard, under Settings, Mail settings."
	}
	return ""
}

type digestForm struct {
	To        string `form:"to"`
	Addresses string `form:"addresses"`
	At        string `form:"at"`
	Zone      string `form:"zone"`
}

func (p *Pages) saveDigest(e *core.RequestEvent) error {
	if p.Owned.Digest() {
		return p.refuseOwned(e, "/digest")
	}
	form, err := web.Fields[digestForm](e)
	if err != nil {
		return err
	}
	saved, _, err := p.digestSettings(e)
	if err != nil {
		return err
	}
	if stale := web.Stale(e, digestFields(saved)); stale != nil {
		return p.showDigest(e, stale)
	}
	settings := digest.Settings{ByMail: form.To == view.ByMail, Addresses: form.Addresses, At: form.At, Zone: form.Zone}
	if !settings.ByMail {
		settings.DestinationID = form.To
	}
	d, err := p.Digests.Save(e.Request.Context(), settings)
	if field, problem, ok := record.Problem(err); ok {
		return p.showDigest(e, new(web.RefusedForm(e, field, problem)))
	}
	if err != nil {
		return err
	}
	if !d.On() {
		return p.Done(e, "/digest", views.Good, "The daily digest is off.")
	}
	return p.Done(e, "/digest", views.Good, "Saved.")
}

func (p *Pages) sendDigest(e *core.RequestEvent) error {
	_, day, err := p.digestSettings(e)
	if err != nil {
		return err
	}
	page := (&url.URL{Path: "/digest", RawQuery: e.Request.URL.RawQuery}).String()
	if err := p.Digests.SendNow(e.Request.Context(), day); err != nil {
		return p.Done(e, page, views.Bad, "It was not sent: "+err.Error())
	}
	return p.Done(e, page, views.Good, "It is sent. The daily one still goes at its time.")
}
