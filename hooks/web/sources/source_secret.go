package sources

import (
	"cmp"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

// rotation is what pasting a secret does to the old ones. A source accepts two at most.
type rotation struct {
	previous string    // the one that is accepted beside the new one, if any
	until    time.Time // for how long; zero is until it is retired
	tone     views.Tone
	result   string
}

const bothInUse = "Nothing was changed. The sender has used both the present secret and the old one, and a third would push one out. " +
	"Stop accepting the old one first."

// rotate never drops a secret that the sender uses unless the admin chose no overlap.
// It returns false when it would have to.
func rotate(source store.Source, use store.Totals, secret string, overlap time.Duration, now time.Time) (rotation, bool) {
	const saved = "The secret is saved."
	rotating, until := source.Rotating(now), now.Add(overlap)
	switch {
	case source.Secret == "":
		return rotation{tone: views.Good, result: saved}, true
	case secret == source.Secret && !rotating:
		return rotation{tone: views.Plain, result: "That is the source’s secret already, so nothing has changed."}, true
	case secret == source.Secret && overlap == 0 && use.PreviousSecretUsed.After(use.SecretUsed):
		return rotation{tone: views.Warn, result: "That is the source’s secret already. The old one, which the sender has been using, is refused from now on."}, true
	case secret == source.Secret && overlap == 0:
		return rotation{tone: views.Good, result: "That is the source’s secret already. The old one is no longer accepted."}, true
	case secret == source.Secret:
		return rotation{source.PreviousSecret, until, views.Good, "That is the source’s secret already. The old one is accepted for the time that you chose."}, true
	case overlap == 0 && (!use.SecretUsed.IsZero() || rotating && !use.PreviousSecretUsed.IsZero()):
		return rotation{tone: views.Warn, result: saved + " The one that the sender has been using is refused from now on."}, true
	case overlap == 0:
		return rotation{tone: views.Good, result: saved + " No earlier one is accepted."}, true
	case !rotating || secret == source.PreviousSecret:
		return rotation{source.Secret, until, views.Good, saved + " The old one is still accepted for now."}, true
	case use.SecretUsed.IsZero():
		if source.PreviousSecretExpires.IsZero() || source.PreviousSecretExpires.After(until) {
			until = source.PreviousSecretExpires
		}
		return rotation{source.PreviousSecret, until, views.Good,
			saved + " It replaces the one pasted last, which the sender never used. The old secret is still accepted."}, true
	case use.PreviousSecretUsed.IsZero():
		return rotation{source.Secret, until, views.Good,
			saved + " The one in use is still accepted for now. The one before that, unused since the last rotation, no longer is."}, true
	}
	return rotation{}, false
}

func (p *Pages) rotateSecret(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	secret := web.Trimmed(e, "secret")
	overlap, err := time.ParseDuration(cmp.Or(web.Trimmed(e, "overlap"), "0"))
	switch {
	case secret == "":
		return p.showSource(e, http.StatusBadRequest, web.RefusedForm(e, "secret", "Paste the new secret."))
	case err != nil || overlap < 0:
		return p.showSource(e, http.StatusBadRequest, web.RefusedForm(e, "overlap", "Choose how long the old secret is still accepted."))
	}
	totals, err := p.Store.Totals(e.Request.Context())
	if err != nil {
		return err
	}
	r, ok := rotate(source.Source, totals.Of(source.ID), secret, overlap, p.Store.Clock.Now())
	if !ok {
		return p.showSource(e, http.StatusConflict, web.RefusedForm(e, "", bothInUse))
	}
	return p.changeSource(e, r.tone, r.result, func(record *core.Record) {
		record.Set("secret", secret)
		record.Set("previous_secret", r.previous)
		record.Set("previous_secret_expires_at", r.until)
	})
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
	return p.changeSource(e, views.Good, "The old secret is no longer accepted.", func(record *core.Record) {
		record.Set("previous_secret", "")
		record.Set("previous_secret_expires_at", "")
	})
}
