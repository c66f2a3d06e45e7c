// Package ledger turns what events report about money into movements, and adds those up.
//
// The indexer stores each event's reports. Those that name each other form an account, and whenever an account
// changes, its movements are worked out anew from all of its reports. So the order of arrival makes no difference.
package ledger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// stepReports holds the writer for about 10 ms.
const stepReports = 50

// Job keeps the movements up with the reports. Wake it after the indexer writes, and after events are deleted.
func Job(s *store.Store) worker.Job {
	job := worker.Step("ledger", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		worked, err := s.Weigh(ctx, stepReports, weigh)
		if err != nil {
			return time.Time{}, fmt.Errorf("work out movements: %w", err)
		}
		if !worked {
			return time.Time{}, nil
		}
		return s.Clock.Now(), nil
	})
	job.Gather = 50 * time.Millisecond // a steady sender's events share a step
	return job
}

// Reports gives an event's reports as they are stored.
func Reports(event store.Event, facts wording.StoryFacts, reports []wording.Report) []store.MoneyReport {
	stored := make([]store.MoneyReport, len(reports))
	for i, r := range reports {
		keys := func(ids []string) (list []int64) {
			for _, id := range ids {
				hash := xxhash.Sum64String(fmt.Sprintln(event.SourceID, event.Test, wording.MoneyKind(r.State), id))
				list = append(list, int64(hash>>1))
			}
			return list
		}
		claim := store.Claim{
			State: r.State, Form: r.Form, Currency: r.Money.Currency, IDs: keys(r.IDs), Of: keys(r.Of), Has: keys(r.Has),
			Date: r.Date, Earliest: r.Earliest, MayRepeat: r.MayRepeat, Untimed: event.HappenedAt.IsZero(), Test: event.Test,
		}
		switch units, readable := r.Money.Units(); {
		case r.Money.Unsure:
			claim.Doubt = store.UnknownUnit
		case !readable:
			claim.Doubt = store.NoAmount
		default:
			claim.Units = units
		}
		stored[i] = store.MoneyReport{Seq: event.Seq, SourceID: event.SourceID, Claim: claim,
			At: cmp.Or(event.HappenedAt, event.CreatedAt), Order: OrderIn(facts)}
		if len(r.IDs) > 0 {
			stored[i].Object = r.IDs[0]
		}
		if r.Payer != "" && claim.Units > 0 {
			stored[i].Twin = keys([]string{fmt.Sprintln("payer", r.Payer, claim.Units, claim.Currency)})[0]
		}
		if r.MayRepeat {
			stored[i].Twin = -stored[i].Twin
		}
	}
	return stored
}

// OrderIn returns the number of the order that an event names, or else its id, or "".
func OrderIn(facts wording.StoryFacts) (order string) {
	for _, r := range facts.References {
		switch {
		case r.Kind != wording.KindOrder || r.Role != wording.Joins:
		case r.Form == wording.Number:
			return r.Value
		case order == "":
			order = r.Value
		}
	}
	return order
}
