package sources

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/source"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

type secretForm struct {
	Secret  string `form:"secret"`
	Overlap string `form:"overlap"`
	Drop    bool   `form:"drop"`
}

func (p *Pages) rotateSecret(e *core.RequestEvent) error {
	saved, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	form, err := web.Fields[secretForm](e)
	if err != nil {
		return err
	}
	overlap, err := time.ParseDuration(cmp.Or(form.Overlap, "0"))
	if err != nil {
		overlap = -1 // which the rotation refuses in its own words
	}
	asked := source.NewSecret{Secret: form.Secret, Overlap: overlap, DropInUse: form.Drop}
	rotation, err := source.RotateSecret(e.Request.Context(), e.App, p.Store, saved, asked)
	if errors.Is(err, source.ErrSecretInUse) {
		problem := view.WouldDrop(p.Store.Clock.Now().Sub(rotation.Dropped.LastUsed))
		return p.showSource(e, http.StatusConflict, web.RefusedForm(e, "drop", problem))
	}
	tone, result := view.Rotated(rotation)
	return p.changed(e, err, tone, result)
}

func (p *Pages) confirmRetire(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	if !source.Rotating(p.Store.Clock.Now()) {
		return p.Done(e, "/sources/"+source.ID, views.Plain, "No old secret is accepted any more.")
	}
	totals, err := p.Store.Totals(e.Request.Context())
	if err != nil {
		return err
	}
	return p.Show(e, view.ConfirmRetire(source.ID, totals.Of(source.ID)))
}

func (p *Pages) retireSecret(e *core.RequestEvent) error {
	err := source.RetireSecret(e.Request.Context(), e.App, e.Request.PathValue("id"))
	return p.changed(e, err, views.Good, "The old secret is no longer accepted.")
}
