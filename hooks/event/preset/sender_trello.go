package preset

import (
	"net/http"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		by   = "[ by {memberCreator.fullName|memberCreator.username}]"
		card = by + ": {data.card.name|data.card.idShort}"
	)
	register(Preset{
		Name: "trello", Title: "Trello", SecretLabel: "API secret",
		Group: Work, About: "Cards and boards", Aliases: []string{"Atlassian"},
		Setup: []string{
			"At trello.com/power-ups/admin, open your Power-Up, then API key, copy the secret and paste it here.",
			"With that key and a token, POST to https://api.trello.com/1/webhooks: give this URL as callbackURL and the board's id as idModel.",
			"Trello signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that Trello calls.",
		},
		Redelivery: "Trello retries 3 times within minutes, and disables a webhook that keeps failing. The board's activity lists what you missed.",

		unconfirmed: []string{"That `action.id` is the same on a retry, and the schedule of retries."},
		probes:      []string{http.MethodHead},
		check: signature{
			in: inHeader("X-Trello-Webhook"), algorithm: hmacSHA1, encoding: asBase64, text: "{body}{url}",
		},
		id:        []field{inBody("action.id"), inBody("action.type"), inBody("action.date")},
		eventType: []field{inBody("action.type")},
		time:      inBody("action.date"),
		// These describe what is watched, and the hook with its count of failures.
		retryFields: []string{"model", "webhook"},

		Wording: wording.New(wording.Table{
			Subjects: "action",
			LineKey:  trelloLineKey,
			Lines: map[string]string{
				"createCard":                 "Card added[ to {data.list.name}]" + card,
				"copyCard":                   "Card copied[ to {data.list.name}]" + card,
				"deleteCard":                 "Card[ #{data.card.idShort}] deleted[ from {data.list.name}]" + by,
				"card.moved":                 "Card moved[ from {data.listBefore.name}] to {data.listAfter.name}" + card,
				"card.*":                     "Card {@verb}" + card,
				"commentCard":                "Comment on {data.card.name}" + by + "[: {data.text}]",
				"addMemberToCard":            "Card assigned[ to {data.member.name|member.fullName}]" + card,
				"removeMemberFromCard":       "Member[ {data.member.name|member.fullName}] taken off a card" + card,
				"addLabelToCard":             "Label {data.label.name|data.label.color} added" + card,
				"removeLabelFromCard":        "Label {data.label.name|data.label.color} removed" + card,
				"addAttachmentToCard":        "Attachment[ {data.attachment.name}] added" + card,
				"updateCheckItemStateOnCard": "Item {data.checkItem.name} marked {data.checkItem.state}" + card,
				"createList":                 "List {data.list.name} added[ to {data.board.name}]" + by,
				"updateList":                 "List {data.list.name} updated" + by,
				"updateBoard":                "Board {data.board.name} updated" + by,
				"*":                          "{@type}" + by + ": {data.card.name|data.list.name|data.board.name}",
			},
			KeyFacts: [][2]string{
				{"Card", "data.card.name"}, {"List", "data.listAfter.name|data.list.name"}, {"From list", "data.listBefore.name"},
				{"Board", "data.board.name"}, {"Comment", "data.text"}, {"By", "memberCreator.fullName|memberCreator.username"},
			},
			References: [][2]string{{"card", "data.card.id"}, {"board", "data.board.id"}},
			IsNoise:    func(key string) bool { return key == "display" || key == "prefs" || key == "limits" },
		}),
	})
}

// trelloLineKey tells apart the changes that are all sent as updateCard.
func trelloLineKey(eventType string, action payload.Object) string {
	switch {
	case eventType != "updateCard":
		return eventType
	case action.Get("data.listAfter").Exists():
		return "card.moved"
	case action.Get("data.old.closed").Exists() && action.Get("data.card.closed").Bool():
		return "card.archived"
	case action.Get("data.old.closed").Exists():
		return "card.restored"
	case action.Get("data.old.name").Exists():
		return "card.renamed"
	case action.Get("data.old.dueComplete").Exists() && action.Get("data.card.dueComplete").Bool():
		return "card.completed"
	}
	return "card.updated"
}
