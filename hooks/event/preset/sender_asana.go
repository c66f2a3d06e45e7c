package preset

import "onceover/hooks/event/wording"

func init() {
	const thing = "{resource.resource_type:words} {resource.name|resource.gid}"
	register(Preset{
		Name: "asana", Title: "Asana", SecretLabel: "Hook secret",
		Group: Work, About: "Tasks and projects",
		Setup: []string{
			"Save this source with no secret: Asana sends one.",
			"Within an hour, create the webhook with Asana's API: POST /webhooks, with the resource to watch and this URL as the target.",
			"Asana's key is saved as it checks the URL. Each webhook has its own key, so add a source for each.",
		},
		Redelivery: "Asana retries for 24 hours, and then deletes the webhook. After a longer outage, add a new source and create the webhook again.",

		unconfirmed: []string{"That an event is the same on a retry. It has no id, so its hash is used."},
		offer:       keyOffer{in: inHeader("X-Hook-Secret"), echo: true},
		check:       signature{in: inHeader("X-Hook-Signature")},
		// An empty batch is Asana's heartbeat.
		batch:     "events",
		eventType: []field{inBody("resource.resource_type"), inBody("action")},
		time:      inBody("created_at"),

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"story.added": "{resource.resource_subtype:words} on {parent.resource_type:words} {parent.gid}",
				"*":           thing + " {@verb}[: {change.field:words}][, in {parent.resource_type:words} {parent.gid}]",
			},
			KeyFacts: [][2]string{
				{"Action", "action"}, {"Kind", "resource.resource_type"}, {"ID", "resource.gid"},
				{"Field", "change.field"}, {"Parent", "parent.gid"}, {"User", "user.gid"},
			},
			References: [][2]string{{"", "resource.gid"}, {"parent", "parent.gid"}, {"user", "user.gid"}},
		}),
	})
}
