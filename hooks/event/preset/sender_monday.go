package preset

import (
	"time"

	"onceover/hooks/event/wording"
)

func init() {
	const (
		row   = "Item {pulseName|itemName|pulseId|itemId}"
		value = "value.label.text|value.value|value.text|value.date|value.chosenValues.0.name"
	)
	register(Preset{
		Name: "monday", Title: "monday.com", SecretLabel: "Token or signing secret",
		Group: Work, About: "Boards and items",
		Setup: []string{
			"Make up a long token of letters and digits, and save it here first.",
			"On the board, open Integrate, find Webhooks and choose a recipe. Enter this URL with ?token= and your token at its end; monday.com checks it at once.",
			"If an app creates the webhook with its own token, paste the app's signing secret here instead, and leave the URL as it is.",
		},
		Redelivery: "monday.com retries every minute for 30 minutes. After that, the board's activity log lists what you missed.",

		unconfirmed: []string{
			"That an app's JWT is signed with HS256. It does not cover the body, so it proves no more than a token.",
			"That `triggerUuid` is the same on a retry. If it is not, the retry is kept as another event.",
		},
		handshakes: []handshake{
			{unsigned: true, when: inBody("challenge").exists(), echo: inBody("challenge"), key: "challenge"}},
		check:       anyOf{webToken{in: inHeader("Authorization"), tolerance: 35 * time.Minute}, token{}},
		id:          []field{inBody("event.triggerUuid")},
		eventType:   []field{inBody("event.type")},
		time:        inBody("event.triggerTime"),
		retryFields: []string{"event.isRetry"},

		Wording: wording.New(wording.Table{
			Subjects: "event",
			// In these types an item is a pulse, and a comment is an update.
			Lines: map[string]string{
				"create_pulse":          row + " created[ in {groupName}]",
				"update_name":           "Item[ {previousValue.name}] renamed to {value.name}",
				"update_column_value":   row + ": {columnTitle|columnId} changed[ to {" + value + "}]",
				"move_pulse_into_group": row + " moved[ to {destGroup.title}]",
				"move_pulse_into_board": row + " moved to another board",
				"archive_pulse":         row + " archived",
				"restore_pulse":         row + " restored",
				"delete_pulse":          row + " deleted",
				"create_update":         "Update on item {pulseId}[: {textBody}]",
				"edit_update":           "Update on item {pulseId} edited[: {textBody}]",
				"delete_update":         "Update on item {pulseId} deleted",
				"create_column":         "Column {columnTitle|columnId} created",
				"when_date_arrived":     row + " reached its date",
			},
			KeyFacts: [][2]string{
				{"Item", "pulseName|itemName"}, {"Group", "groupName|destGroup.title"}, {"Column", "columnTitle"}, {"Value", value},
				{"Before", "previousValue.label.text|previousValue.value|previousValue.name"}, {"Update", "textBody"}, {"Board", "boardId"},
			},
			References: [][2]string{{"item", "pulseId|itemId"}, {"parent item", "parentItemId"}, {"board", "boardId"}},
			IsNoise:    func(key string) bool { return key == "style" || key == "groupColor" },
		}),
	})
}
