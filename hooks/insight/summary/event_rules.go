package summary

import (
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// RefusePending returns the hook that keeps an event from waiting for a model while none is set.
func RefusePending(hasModel func() bool) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		state := e.Record.GetString("summary_state")
		if state == string(store.SummaryPending) && state != e.Record.Original().GetString("summary_state") && !hasModel() {
			return record.Invalid("summary_state", "No model is set, so the event would wait for ever. Choose one under Settings, or set ONCEOVER_MODEL.")
		}
		return e.Next()
	}
}

// editEvent lets an admin change an event's type, summary and summary state.
// The rest records what happened. Only changed columns are written, so an edit
// cannot undo a duplicate that was counted meanwhile.
func editEvent(e *core.RecordEvent) error {
	event, before := e.Record, e.Record.Original()
	changed := func(field string) bool { return event.GetString(field) != before.GetString(field) }

	for _, field := range event.Collection().Fields {
		name := field.GetName()
		switch {
		case !field.GetSystem() || !changed(name):
		case name == "seq":
			event.SetRaw(name, before.GetRaw(name)) // hidden, so a script's copy of the record may lack it
		case name == "type" || name == "summary" || name == "summary_state":
		default:
			return record.Invalid(name, "This records what happened and cannot be edited. If you did not change it, reload the event.")
		}
	}

	if changed("type") {
		event.Set("type", payload.Line(event.GetString("type"), 300))
	}
	if changed("summary") {
		event.Set("summary", payload.Line(event.GetString("summary"), 300))
		event.Set("summary_by", store.ByAdmin)
		if !changed("summary_state") {
			event.Set("summary_state", string(store.SummaryDone))
		}
	}
	if changed("summary_state") && event.GetString("summary_state") == string(store.SummaryPending) &&
		event.GetString("removed") != "" {
		return record.Invalid("summary_state", "This event's body is gone, so the model has nothing to summarise.")
	}
	event.IgnoreUnchangedFields(true)
	return e.Next()
}

// FollowEdit returns the hook that writes an edited event together with what follows from the edit.
func FollowEdit(s *store.Store) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		was := e.Record.Original().GetString
		changed := func(field string) bool { return e.Record.GetString(field) != was(field) }
		edit := store.Edit{Seq: int64(e.Record.GetFloat("seq")), Text: changed("type") || changed("summary")}
		if changed("summary_state") {
			edit.State = store.SummaryState(e.Record.GetString("summary_state"))
		}
		if changed("summary") {
			edit.Replaced = &store.Correction{Line: was("summary"), By: was("summary_by"),
				State: store.SummaryState(was("summary_state"))}
		}
		return record.InOneTransaction(e, func(txApp core.App) error { return s.Edited(txApp, edit) })
	}
}
