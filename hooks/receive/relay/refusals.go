package relay

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// report is what one source refused at an edge. Reports go straight to the main
// node and never into the stream, so no flood of refusals can fill it. While the
// main node is down they add up in the edge's memory.
type report struct {
	Version  int       `json:"version"`
	Run      string    `json:"run"`
	Number   uint64    `json:"number"` // a report that is sent again counts once
	SourceID string    `json:"source"`
	Count    int64     `json:"count"`
	Latest   []refusal `json:"latest"`
}

type refusal struct {
	At      time.Time `json:"at"`
	Status  int       `json:"status"`
	Kind    string    `json:"kind"`
	Message string    `json:"message"`
}

// reporter is the edge's end.
type reporter struct {
	edge        *Edge
	made        uint64
	unconfirmed []report
}

func (e *Edge) reportRefusals(ctx context.Context) {
	r := reporter{edge: e}
	for ctx.Err() == nil {
		r.flush(ctx)
		worker.Sleep(ctx, checkEvery/2, nil)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeGrace/2)
	defer cancel()
	r.flush(ctx)
}

func (r *reporter) flush(ctx context.Context) {
	if r.send(ctx) {
		_ = r.edge.Refusals.Flush(r.take) // take does not fail
		r.send(ctx)
	}
}

func (r *reporter) take(list []store.Refused) error {
	for _, refused := range list {
		r.made++
		next := report{Version: version, Run: r.edge.run, Number: r.made, SourceID: refused.SourceID, Count: refused.Count}
		for _, one := range refused.Latest {
			next.Latest = append(next.Latest, refusal(one))
		}
		r.unconfirmed = append(r.unconfirmed, next)
	}
	return nil
}

// send reports whether the main node has confirmed every report.
func (r *reporter) send(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	for ; len(r.unconfirmed) > 0; r.unconfirmed = r.unconfirmed[1:] {
		js, err := r.edge.link.jetStream()
		if err != nil {
			return false
		}
		data, _ := json.Marshal(r.unconfirmed[0]) // the times are this clock's own
		if _, err := js.Conn().RequestWithContext(ctx, refusalsSubject, data); err != nil {
			return false
		}
	}
	return true
}

// takeReport is the main node's end.
func (s *Service) takeReport(message *nats.Msg) {
	var r report
	if json.Unmarshal(message.Data, &r) != nil || r.Version != version || len(r.Latest) == 0 {
		return
	}
	s.mu.Lock()
	known := r.Number <= s.reported[r.Run]
	s.reported[r.Run] = max(s.reported[r.Run], r.Number)
	s.mu.Unlock()
	if !known {
		refused := store.Refused{Count: r.Count}
		if s.sources.ByID(r.SourceID) != nil {
			refused.SourceID = r.SourceID
		}
		for _, one := range r.Latest {
			one.At = s.notAfterNow(one.At)
			refused.Latest = append(refused.Latest, store.Refusal(one))
		}
		s.refusals.Merge(refused)
	}
	_ = message.Respond(nil) // the edge asks again
}
