package events

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
	"onceover/hooks/web"
)

// exportPage keeps each read short: a long one would hold up checkpoints.
const exportPage = 1000

func (p *Pages) export(e *core.RequestEvent) error {
	query, filter, err := p.ReadQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	ctx := e.Request.Context()
	zone := web.ZoneOf(e)
	address := p.Address(e).String()
	found, err := p.ResolveAll(e, query, filter)
	if err != nil {
		return err
	}
	page, err := found.Page(ctx, query.Place(), exportPage)
	if err != nil {
		return err
	}
	audit.Record(ctx, p.Store,
		store.AuditEntry{Kind: store.AuditExport, Action: "Exported events", Detail: p.Selection(e)})
	out := web.BeginCSV(e, "events.csv", "event_id", "source", "type", "summary", "summary_by", "summary_state",
		"duplicate_count", "created_at", "happened_at", "test", "link", "money", "amount", "currency", "order", "customer")
	for {
		// If the deadline cannot be moved, the server's own holds.
		_ = http.NewResponseController(e.Response).SetWriteDeadline(clock.Deadline(time.Minute))
		rows := p.titled(page.Events...)
		added, moneyErr := ledger.OfEvents(ctx, p.Store, seqsOf(rows))
		outlines, storiesErr := p.Stories.Purchases(ctx, seqsOf(rows))
		if err := errors.Join(moneyErr, storiesErr); err != nil {
			web.AbortExport(err)
		}
		for _, r := range rows {
			money, about := added[r.Seq], outlines[r.Seq]
			_ = out.Write([]string{
				web.AsText(r.EventID), web.AsText(r.Source), web.AsText(r.Type),
				web.AsText(r.Summary), web.AsText(summaryBy(r.Event)), string(r.SummaryState),
				strconv.FormatInt(r.Duplicates, 10), web.TimeCell(r.CreatedAt, zone), web.TimeCell(r.HappenedAt, zone),
				strconv.FormatBool(r.Test), address + "/events/" + r.ID,
				money.Kind, money.Money.Number, money.Money.Currency, web.AsText(about.Order), web.AsText(about.Customer.Name),
			})
		}
		out.Flush()
		if out.Error() != nil || !page.More {
			return out.Error()
		}
		if page, err = found.Page(ctx, page.Next, exportPage); err != nil {
			web.AbortExport(err)
		}
	}
}

func summaryBy(event store.Event) string {
	if event.SummaryBy == "" {
		return "built-in"
	}
	return event.SummaryBy
}
