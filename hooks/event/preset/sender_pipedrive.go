package preset

import (
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	// The record is under data in version 2, under current in version 1, and under previous once it is deleted.
	of := func(key string) string { return "data." + key + "|current." + key + "|previous." + key }
	title := "[: {" + of("title") + "}]"
	name := "[: {" + of("name") + "}]"
	deal := "Deal[ of {" + of("value") + ":money}]"
	register(Preset{
		Name: "pipedrive", Title: "Pipedrive", SecretLabel: "HTTP Auth password",
		Group: Work, About: "Deals and contacts",
		Setup: []string{
			"In Pipedrive, open Tools and apps, then Webhooks, and create a webhook with this URL and the events that you want.",
			"Enter any HTTP Auth username. Make up a long password, and enter it both there and here.",
		},
		Redelivery: "Pipedrive retries after 3, 30 and 150 seconds, pauses for 30 minutes after 10 failures, and deletes a webhook that fails for 3 days. Missed events cannot be sent again.",

		unconfirmed: []string{"That `meta.id`, the event's id, is the same on a retry."},
		check:       token{basic: true},
		idNote:      "`meta.id`; in version 1, a hash",
		eventType:   []field{inBody("meta.action"), inBody("meta.entity|meta.object")},
		time:        inBody("meta.timestamp"),
		attempt:     inBody("meta.attempt"), firstAttempt: 1,
		retryFields: []string{"meta.attempt", "retry"},
		refine: func(it item, event *inbound.Event) {
			// In version 1, which has no entity, meta.id is the record's.
			if it.body.Text("meta.entity") != "" {
				event.ID = idText(it.body.Get("meta.id"))
			} else {
				event.Retry = retryNote(it.body.Text("retry"), 0)
			}
		},

		Wording: wording.New(wording.Table{
			Money:   wording.Major,
			LineKey: pipedriveLineKey,
			Lines: map[string]string{
				"deal.lost":      deal + " lost[ ({data.lost_reason|current.lost_reason})]" + title,
				"deal.moved":     deal + " moved to another stage" + title,
				"deal.*":         deal + " {@verb}" + title,
				"lead.*":         "Lead {@verb}" + title,
				"person.*":       "Person {@verb}" + name,
				"organization.*": "Organization {@verb}" + name,
				"product.*":      "Product {@verb}" + name,
				"pipeline.*":     "Pipeline {@verb}" + name,
				"stage.*":        "Stage {@verb}" + name,
				"user.*":         "User {@verb}" + name,
				"activity.*":     "Activity {@verb}[: {" + of("subject") + "}]",
				"note.*":         "Note {@verb}[: {" + of("content") + ":plain}]",
			},
			KeyFacts: [][2]string{
				{"Title", of("title") + "|" + of("subject")}, {"Name", of("name")},
				{"Value", of("value")}, {"Currency", of("currency")}, {"Status", of("status")},
				{"Reason", of("lost_reason")}, {"Email", of("emails.0.value") + "|" + of("email.0.value")}, {"ID", of("id")},
			},
			// Records other than leads are numbered from 1, so their ids would match unrelated events.
			References: [][2]string{{"email", of("emails.0.value") + "|" + of("email.0.value")}, {"lead", of("lead_id")}},
			IsNoise:    func(key string) bool { return key == "permitted_user_ids" || key == "matches_filters" },
		}),
	})
}

// pipedriveLineKey gives both versions one key, and finds the outcome of a change.
func pipedriveLineKey(eventType string, body payload.Object) string {
	action, entity, _ := strings.Cut(eventType, ".")
	changed := func(key string) bool {
		before := body.Get("previous." + key)
		return before.Exists() && before.Raw != body.Get("data."+key).Raw && before.Raw != body.Get("current."+key).Raw
	}
	switch status := body.Text("data.status|current.status"); {
	case action == "added":
		action = "created"
	case action != "change" && action != "updated":
	case entity == "deal" && changed("status") && status == "open":
		action = "reopened"
	case entity == "deal" && changed("status") && status != "":
		action = status
	case entity == "deal" && changed("stage_id"):
		action = "moved"
	case entity == "activity" && changed("done") && (body.Get("data.done").Bool() || body.Get("current.done").Bool()):
		action = "completed"
	default:
		action = "updated"
	}
	return entity + "." + action
}
