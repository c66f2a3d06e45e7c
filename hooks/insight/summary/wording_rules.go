package summary

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving a wording, and for editing an event, whose summary is all that can change.
func BindRules(app core.App) {
	app.OnRecordCreate("wordings").BindFunc(saveWording)
	app.OnRecordUpdate("wordings").BindFunc(saveWording)
	app.OnRecordUpdate("events").BindFunc(editEvent)
}

// saveWording normalises a new or changed wording, and refuses one that could not work.
func saveWording(e *core.RecordEvent) error {
	w, before := e.Record, e.Record.Original()
	eventType := payload.Line(w.GetString("type"), 301)
	switch {
	case eventType == "":
		return record.Invalid("type", "Name the type of event, such as order.paid. A * at the end stands for any ending, and alone for every type. "+wording.NoType+" is for events that have none.")
	case strings.Contains(strings.TrimSuffix(eventType, "*"), "*"):
		return record.Invalid("type", fmt.Sprintf("In %q, * can only come last, as in invoice.*.", eventType))
	}
	if _, err := wording.Parse(w.GetString("template")); err != nil {
		return record.Invalid("template", fmt.Sprintf("The template cannot be used: %s.", err))
	}
	w.Set("type", eventType)
	w.Set("template", payload.Line(w.GetString("template"), wording.MaxTemplate))
	w.Set("state", cmp.Or(w.GetString("state"), string(store.WordingActive)))
	edited := !w.IsNew() && w.GetString("template") != before.GetString("template") &&
		w.GetString("by") == before.GetString("by")
	if edited || w.GetString("by") == "" {
		w.Set("by", store.ByAdmin)
	}
	return e.Next()
}

// FollowWording returns the hook that saves a wording together with what follows. An
// active one takes the place of the others for its type, and stored events are reworded.
func FollowWording(s *store.Store) func(*core.RecordEvent) error {
	return func(e *core.RecordEvent) error {
		before := inUse(e.Record.Original())
		after := inUse(e.Record)
		if e.Type == core.ModelEventTypeDelete {
			before, after = after, store.Wording{}
		}
		return record.InOneTransaction(e, func(txApp core.App) error {
			if before == after {
				return nil
			}
			// A wording that goes takes its lines with it, whether or not it reworded stored events when it came.
			stays := before.SourceID == after.SourceID && strings.EqualFold(before.Type, after.Type)
			for _, w := range []store.Wording{before, after} {
				if w.Type != "" && (!after.NewOnly || w == before && !stays) {
					if err := s.StartRewording(txApp, w.SourceID, w.Type); err != nil {
						return err
					}
				}
			}
			return s.RejectOtherWordings(txApp, after)
		})
	}
}

// inUse returns the part of a wording that decides events' lines. It is empty unless the wording is active.
func inUse(w *core.Record) store.Wording {
	if w.GetString("state") != string(store.WordingActive) {
		return store.Wording{}
	}
	return store.Wording{ID: w.Id, SourceID: w.GetString("source"),
		Type: w.GetString("type"), Template: w.GetString("template"), NewOnly: w.GetBool("new_only")}
}
