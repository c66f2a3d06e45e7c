package summary

import (
	"context"
	"errors"

	"onceover/hooks/store"
)

// Why the model cannot be asked. The texts are written for a page.
var (
	ErrNoModel   = errors.New("no model is set; choose one under Settings, or set ONCEOVER_MODEL")
	ErrBodyGone  = errors.New("this event's body is gone, so the model has nothing to summarise")
	ErrSourceOff = errors.New("the model is turned off for this event's source")
	ErrTypeOff   = errors.New("the source lets only other types go to the model")
	ErrState     = errors.New("only failed or skipped events can be summarised again all at once")
)

// MayAsk returns why events of a source's type cannot go to the model: ErrNoModel, ErrSourceOff or ErrTypeOff.
func (s *Service) MayAsk(sourceID, eventType string) error {
	switch from := s.deps.Source(sourceID); {
	case !s.HasModel():
		return ErrNoModel
	case from == nil || from.SkipModel:
		return ErrSourceOff
	case !from.GoesToModel(eventType):
		return ErrTypeOff
	}
	return nil
}

// Again puts an event at the head of the queue. Its line stays until a new one
// is stored. It may return ErrBodyGone, or what [Service.MayAsk] does.
func (s *Service) Again(event store.Event) error {
	if err := s.MayAsk(event.SourceID, event.Type); err != nil {
		return err
	}
	if event.Removed != "" {
		return ErrBodyGone
	}
	err := s.store.AskSummary(event.Seq, s.store.Clock.Now())
	if errors.Is(err, store.ErrNotFound) {
		return ErrSourceOff
	}
	s.deps.Changed()
	return err
}

// AskWording puts a type's wording at the head of the queue. It may return what [Service.MayAsk] does.
func (s *Service) AskWording(sourceID, eventType string) error {
	if err := s.MayAsk(sourceID, typeOf(eventType)); err != nil {
		return err
	}
	defer s.deps.Changed()
	return s.store.AskWording(sourceID, eventType)
}

// CountAgain returns at most how many events AgainAll would take: those in the
// state that have their body and whose source uses the model.
func (s *Service) CountAgain(ctx context.Context, state store.SummaryState) (int64, error) {
	if state != store.SummaryFailed && state != store.SummarySkipped {
		return 0, ErrState
	}
	return s.store.Summarisable(ctx, state)
}

// AgainAll asks for all failed or all skipped events to be summarised again, and
// returns their number at once. Status shows the progress, which survives a
// restart. It may return ErrNoModel or ErrState.
func (s *Service) AgainAll(ctx context.Context, state store.SummaryState) (int64, error) {
	if !s.HasModel() {
		return 0, ErrNoModel
	}
	count, err := s.CountAgain(ctx, state)
	if err != nil || count == 0 {
		return 0, err
	}
	defer s.deps.Changed()
	return count, s.store.StartSummaryRun(state, count, s.store.Clock.Now())
}

// StopAgain ends what AgainAll began. Up to 150 events that are queued already
// still get their turn.
func (s *Service) StopAgain(state store.SummaryState) error {
	return s.store.EndSummaryRun(state)
}

// UndoCorrection is [store.Store.UndoCorrection], and wakes what waits for a summary.
func (s *Service) UndoCorrection(builtIn store.NewLine) error {
	defer s.deps.Changed()
	return s.store.UndoCorrection(builtIn)
}
