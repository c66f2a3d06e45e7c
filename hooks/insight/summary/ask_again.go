package summary

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
)

// Why the model cannot be asked. The texts are written for a page.
var (
	ErrNoModel   = errors.New("no model is set; choose one under Settings, or set ONCEOVER_MODEL")
	ErrBodyGone  = errors.New("this event's body is gone, so the model has nothing to summarise")
	ErrSourceOff = errors.New("the model is turned off for this event's source")
	ErrTypeOff   = errors.New("the source lets only other types go to the model")
	ErrCorrected = errors.New("an admin has corrected this summary, and a new one would replace that")
	ErrState     = errors.New("only failed or skipped events can be summarised again all at once")
)

// MayAsk returns why events of a source's type cannot go to the model: ErrNoModel, ErrSourceOff or ErrTypeOff.
func (s *Service) MayAsk(sourceID, eventType string) error {
	from := s.deps.Source(sourceID)
	switch {
	case !s.HasModel():
		return ErrNoModel
	case from == nil || from.SkipModel:
		return ErrSourceOff
	case !from.GoesToModel(eventType):
		return ErrTypeOff
	}
	return nil
}

// SummariseAgain puts an event at the head of the queue. Its line stays until a new one is stored. It may return
// ErrBodyGone, what [Service.MayAsk] does or, unless replaceCorrection is set, ErrCorrected.
func (s *Service) SummariseAgain(ctx context.Context, event store.Event, replaceCorrection bool) error {
	if event.SummaryBy == store.ByAdmin && !replaceCorrection {
		return ErrCorrected
	}
	if err := s.MayAsk(event.SourceID, event.Type); err != nil {
		return err
	}
	if event.Removed != "" {
		return ErrBodyGone
	}
	err := s.store.AskSummary(event.Seq, s.store.Clock.Now())
	if errors.Is(err, store.ErrNotFound) {
		return ErrSourceOff
	} else if err != nil {
		return err
	}
	s.changed(ctx, s.store.EventAudit(ctx, event, store.AuditChange, "Asked the model again about the event"))
	return nil
}

// changed wakes the jobs after an admin's action, and adds it to the audit trail.
func (s *Service) changed(ctx context.Context, entry store.AuditEntry) {
	s.deps.Changed()
	audit.Record(ctx, s.store, entry)
}

// AskWording puts a type's wording at the head of the queue. It may return what [Service.MayAsk] does.
func (s *Service) AskWording(ctx context.Context, sourceID, eventType string) error {
	if err := s.MayAsk(sourceID, typeOf(eventType)); err != nil {
		return err
	}
	if err := s.store.AskWording(sourceID, eventType); err != nil {
		return err
	}
	s.changed(ctx, store.AuditEntry{Kind: store.AuditChange, Action: "Asked the model for a wording",
		Detail: "type: " + eventType})
	return nil
}

// CountSummarisable returns at most how many events SummariseAll would take: those in the
// state that have their body and whose source uses the model.
func (s *Service) CountSummarisable(ctx context.Context, state store.SummaryState) (int64, error) {
	if state != store.SummaryFailed && state != store.SummarySkipped {
		return 0, ErrState
	}
	return s.store.Summarisable(ctx, state)
}

// SummariseAll asks for all failed or all skipped events to be summarised again, and
// returns their number at once. Status shows the progress, which survives a
// restart. It may return ErrNoModel or ErrState.
func (s *Service) SummariseAll(ctx context.Context, state store.SummaryState) (int64, error) {
	if !s.HasModel() {
		return 0, ErrNoModel
	}
	count, err := s.CountSummarisable(ctx, state)
	if err != nil || count == 0 {
		return 0, err
	}
	if err := s.store.StartSummaryRun(state, count, s.store.Clock.Now()); err != nil {
		return 0, err
	}
	s.changed(ctx, store.AuditEntry{Kind: store.AuditChange, Action: "Began to summarise events again"})
	return count, nil
}

// StopSummarising ends what SummariseAll began. Up to 150 events that are queued already
// still get their turn.
func (s *Service) StopSummarising(ctx context.Context, state store.SummaryState) error {
	if err := s.store.EndSummaryRun(state); err != nil {
		return err
	}
	s.changed(ctx, store.AuditEntry{Kind: store.AuditChange, Action: "Stopped summarising events again"})
	return nil
}

// queueAgain retries a dead letter, unless its summary is no longer the model's to write.
func (s *Service) queueAgain(ctx context.Context, seq int64) error {
	event, err := s.store.EventAt(ctx, seq)
	if err == nil && event.SummaryBy != store.ByAdmin && s.MayAsk(event.SourceID, event.Type) == nil {
		defer s.deps.Changed()
		err = s.store.AskSummary(seq, time.Time{}) // nobody asked for a preset's line to be replaced
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
