package assistant

import (
	"context"
	"time"

	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/search"
)

type totalsWanted struct {
	Source string `json:"source,omitempty" jsonschema:"a source's slug, as get_status lists them"`
	Since  string `json:"since,omitempty" jsonschema:"moved from then on: a period before now such as 2h or 7d, a date (UTC), or an RFC 3339 time"`
	Until  string `json:"until,omitempty" jsonschema:"moved up to then, written as since is; a date includes its whole day"`
	Query  string `json:"query,omitempty" jsonschema:"only the money of what this search finds, such as a customer's e-mail address"`
}

func (r reader) totals(ctx context.Context, in totalsWanted) (ledger.Statement, error) {
	f, err := r.filter(ctx, listing{Source: in.Source, Since: in.Since, Until: in.Until})
	if err != nil {
		return ledger.Statement{}, err
	}
	f.HappenedFrom, f.HappenedTo = f.From, f.To
	f.From, f.To = time.Time{}, time.Time{}
	found, err := search.Resolve(ctx, r.Stories, in.Query, f)
	if err != nil {
		return ledger.Statement{}, err
	}
	return ledger.StatementOf(ctx, r.Store, r.Sources.ByID, found.Filter)
}
