package events

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

const (
	usualMoneyDays = 30
	// A longer period than mostMoneyDays goes by the month.
	mostMoneyDays  = 93
	mostMoneyYears = 20
)

// readMoneyQuery reads a source and whole days, by default the last 30. The query has both of its dates.
func (p *Pages) readMoneyQuery(e *core.RequestEvent) (views.Query, store.MoneyFilter, error) {
	asked, filter, err := p.ReadQuery(e)
	query := views.Query{Source: asked.Source, Period: "dates", From: asked.From, To: asked.To}
	if err != nil {
		return query, store.MoneyFilter{}, err
	}
	if asked.Period == "times" || asked.ByHappened {
		return query, store.MoneyFilter{}, errors.New("this page shows whole days; for other times, use /api/v1/totals")
	}
	f := store.MoneyFilter{SourceID: filter.SourceID}
	f.To = cmp.Or(filter.To, store.DayStart(p.Now(e), 1))
	f.From = store.DayStart(cmp.Or(filter.From, store.DayStart(f.To, -usualMoneyDays)), 0)
	query.From, query.To = f.From.Format(time.DateOnly), store.DayStart(f.To, -1).Format(time.DateOnly)
	switch {
	case !f.From.Before(f.To):
		err = errors.New("the first day is still to come")
	case f.From.AddDate(mostMoneyYears, 0, 0).Before(f.To):
		err = errors.New("the period may be " + views.Count(mostMoneyYears, "year") + " at most")
	}
	return query, f, err
}

// boundsOf cuts a period into days or, if it is long, into months.
func boundsOf(f store.MoneyFilter) (bounds []time.Time, byMonth bool) {
	byMonth = store.DayStart(f.From, mostMoneyDays).Before(f.To)
	for day := f.From; day.Before(f.To); day = store.DayStart(day, 1) {
		if !byMonth || day.Day() == 1 || len(bounds) == 0 {
			bounds = append(bounds, day)
		}
	}
	return append(bounds, f.To), byMonth
}

func (p *Pages) money(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	query, filter, err := p.readMoneyQuery(e)
	page := view.MoneyPage{Query: query, Sources: p.sourceNames(e), Title: p.sourceTitle}
	if err != nil {
		page.Problem = err.Error()
		return p.Refuse(e, view.Money(page))
	}
	if page.Caveats, err = ledger.Caveats(ctx, p.Store, filter.From); err != nil {
		return err
	}
	var bounds []time.Time
	bounds, page.ByMonth = boundsOf(filter)
	if page.Books, page.LeftOut, err = ledger.Books(ctx, p.Store, filter.SourceID, bounds); err != nil {
		return err
	}
	return p.Show(e, view.Money(page))
}

// exportMoney gives an amount only to the movements that are in totals, so that its column adds up to them.
func (p *Pages) exportMoney(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	_, filter, err := p.readMoneyQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	page, err := p.Store.Movements(ctx, filter, store.Movement{}, exportPage)
	if err != nil {
		return err
	}
	audit.Record(ctx, p.Store,
		store.AuditEntry{Kind: store.AuditExport, Action: "Exported money", Detail: p.Selection(e)})
	out := web.BeginCSV(e, "money.csv", "happened_at", "source", "kind", "amount", "currency", "state",
		"order", "customer", "sender_id", "uncounted_amount", "left_out_because", "link")
	for len(page) > 0 {
		// If the deadline cannot be moved, the server's own holds.
		_ = http.NewResponseController(e.Response).SetWriteDeadline(clock.Deadline(time.Minute))
		seqs := make([]int64, len(page))
		for i, m := range page {
			seqs[i] = m.Seq
		}
		outlines, err := p.Stories.Purchases(ctx, seqs)
		if err != nil {
			web.AbortExport(err)
		}
		for _, m := range page {
			counted, uncounted := m.Money().Number, ""
			if !m.Counted() {
				counted, uncounted = "", counted
			}
			_ = out.Write([]string{
				web.TimeCell(m.At, web.ZoneOf(e)), web.AsText(p.sourceTitle(m.SourceID)), m.Kind, counted, m.Currency, m.State,
				web.AsText(cmp.Or(outlines[m.Seq].Order, m.Order)), web.AsText(outlines[m.Seq].Customer.Name),
				web.AsText(m.Object), uncounted, ledger.Reasons[m.Doubt], p.Address(e).String() + "/events/" + m.RecordID,
			})
		}
		out.Flush()
		if out.Error() != nil {
			return out.Error()
		}
		if page, err = p.Store.Movements(ctx, filter, page[len(page)-1].Movement, exportPage); err != nil {
			web.AbortExport(err)
		}
	}
	out.Flush()
	return out.Error()
}
