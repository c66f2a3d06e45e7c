package intake

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Verdict is how a request fares at a source's check.
type Verdict int

// The verdicts.
const (
	Refused   Verdict = iota // for its token or signature
	Passes                   // with the source's secret
	Unchecked                // the source is open
	Handshake                // it is answered, and holds no event
	WrongTime                // the signature matches, but its time is too far from the arrival
	Unfit                    // it is refused for something other than its token or signature
	ProofGone                // the token or signature was dropped when the request was stored
)

// Trial is what a source would make of a request under rules that are not saved yet.
type Trial struct {
	Verdict Verdict
	Reason  string // of a refusal
	// Result is read with no check, and so must never be stored.
	Result preset.Result
}

// Recognise returns the schemes under which a kept request passes with the source's secret.
func Recognise(s *source.Source, kept store.HeldRequest) []preset.Match {
	return preset.Recognise(reopen(kept, preset.Settings{Secrets: []string{s.Secret}, Options: s.Options}), s.Secret)
}

// Try runs a kept request through a custom source with other rules. It stores nothing.
func (h *Holder) Try(source *source.Source, rules preset.Options, kept store.HeldRequest) (trial Trial) {
	settings := source.Settings(h.store.Clock.Now())
	settings.Options = rules
	// Without secrets no token comes back, so none can turn up in an id or a line.
	trial.Result, _ = source.Preset.Preview(reopen(kept, preset.Settings{}), rules) // Receive below refuses the same
	request := reopen(kept, settings)
	result, refusal := source.Preset.Receive(request, settings)
	switch {
	case refusal == nil && len(result.Events) == 0 && !result.Batch:
		trial.Verdict, trial.Result = Handshake, result
	case refusal == nil && result.Checked:
		trial.Verdict = Passes
	case refusal == nil:
		trial.Verdict = Unchecked
	case refusal.Kind == preset.KindTimestamp:
		trial.Verdict, trial.Reason = WrongTime, refusal.Message
	case refusal.Kind == preset.KindSignature && request.Header.Get(rules.Header) == inbound.Dropped,
		refusal.Kind == preset.KindToken && kept.Seals == nil && kept.Head.HasDropped():
		trial.Verdict = ProofGone
	case refusal.Kind == preset.KindSignature, refusal.Kind == preset.KindToken, refusal.Kind == preset.KindNoSecret:
		trial.Verdict, trial.Reason = Refused, refusal.Message
	default:
		trial.Verdict, trial.Reason = Unfit, refusal.Message
	}
	return trial
}
