package preset

import (
	"net/http"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

// discordReceived has a content type although it has no body, since Discord asks for one.
var discordReceived = newReply(http.StatusNoContent, "application/json", "")

// discordInteractions holds, by an interaction's number, its type and the answer
// that leaves the real reply to the app which the event is forwarded to.
var discordInteractions = map[string]struct{ eventType, answer string }{
	"2": {"interaction.command", `{"type":5}`},
	"3": {"interaction.component", `{"type":6}`},
	"4": {"interaction.autocomplete", `{"type":8,"data":{"choices":[]}}`},
	"5": {"interaction.modal", `{"type":5}`},
}

func init() {
	const (
		user    = "user.username|member.user.username"
		by      = "[ by {" + user + "}]"
		product = "Entitlement[ to {sku_id}]"
		owner   = "[ for {user_id|guild_id}]"
		message = "[ from {author.username}][: {content}]"
	)
	register(Preset{
		Name: "discord", Title: "Discord", SecretLabel: "Public key",
		Group: Messaging, About: "An app's events",
		Setup: []string{
			"In the Developer Portal, open your app's General Information, copy the public key and save it here first.",
			"Open Webhooks, enter this URL as the endpoint, turn Events on and choose those that you want. Discord checks the URL when you save, and sends wrong signatures on purpose.",
			"As the Interactions Endpoint URL, this needs a destination that answers. Without one it defers every reply, and your app must send the follow-up.",
		},
		Redelivery: "Discord retries for 10 minutes, and stops sending to a URL that fails often. Save the URL again, and list entitlements through Discord's API.",

		oracle:      "a signature that Discord's JavaScript library accepted",
		unconfirmed: []string{"Whether a retry is signed afresh. A signature may be 15 minutes old, which covers all retries."},
		handshakes: []handshake{
			{when: inBody("type").is("0"), reply: discordReceived},
			{when: inBody("type").is("1"), answer: answerDiscordInteractionPing},
		},
		check: signature{
			in: inHeader("X-Signature-Ed25519"), algorithm: ed25519Key, text: "{time}{body}",
			time: inHeader("X-Signature-Timestamp"), tolerance: 15 * time.Minute,
		},
		read:      readDiscord,
		idNote:    "A hash, which covers `event.timestamp`; for an interaction, `id`",
		eventType: []field{inBody("event.type")},
		time:      inBody("event.timestamp"),
		refine: func(it item, event *inbound.Event) {
			if interaction, ok := discordInteractions[it.body.Text("type")]; ok {
				event.ID = idText(it.body.Get("id"))
				event.Type = interaction.eventType
			}
		},
		answer: discordReceived,
		questions: []*Question{
			{Name: "interactions", types: []string{"interaction.command", "interaction.component", "interaction.modal"},
				Wait: 2500 * time.Millisecond, Fallback: jsonFallback(
					`{"type":4,"data":{"content":"The app did not answer in time. Please try again.","flags":64}}`)},
			{Name: "requests to autocomplete", types: []string{"interaction.autocomplete"}, Wait: 2500 * time.Millisecond},
		},

		Wording: wording.New(wording.Table{
			Subjects: "event.data",
			Lines: map[string]string{
				"APPLICATION_AUTHORIZED":     "App authorized" + by + "[ for {guild.name}]",
				"APPLICATION_DEAUTHORIZED":   "App deauthorized" + by,
				"ENTITLEMENT_CREATE":         product + " created" + owner,
				"ENTITLEMENT_UPDATE":         product + " updated" + owner + "[, ending {ends_at}]",
				"ENTITLEMENT_DELETE":         product + " deleted" + owner,
				"LOBBY_MESSAGE_CREATE":       "Lobby message" + message,
				"LOBBY_MESSAGE_UPDATE":       "Edited lobby message" + message,
				"LOBBY_MESSAGE_DELETE":       "Lobby message deleted",
				"GAME_DIRECT_MESSAGE_CREATE": "Direct message" + message,
				"GAME_DIRECT_MESSAGE_UPDATE": "Edited direct message" + message,
				"GAME_DIRECT_MESSAGE_DELETE": "Direct message deleted",
				"interaction.command":        "Command /{data.name} used" + by,
				"interaction.component":      "Control {data.custom_id} used" + by,
				"interaction.autocomplete":   "Suggestions for /{data.name} requested" + by,
				"interaction.modal":          "Form {data.custom_id} submitted" + by,
			},
			KeyFacts: [][2]string{
				{"User", user + "|author.username|user_id"}, {"Server", "guild.name|guild_id"},
				{"SKU", "sku_id"}, {"Ends", "ends_at"}, {"Text", "content"}, {"Command", "data.name"},
			},
			References: [][2]string{
				{"user", "user.id|member.user.id|author.id|user_id"}, {"lobby", "lobby_id"}, {"server", "guild.id|guild_id"},
			},
		}),
	})
}

// answerDiscordInteractionPing knows the ping from a webhook event, which has the same number.
func answerDiscordInteractionPing(r Request, _ Settings) (*Reply, *Refusal) {
	if r.item().body.Get("event").Exists() {
		return nil, nil
	}
	return newReply(http.StatusOK, "application/json", `{"type":1}`), nil
}

func readDiscord(p *Preset, r Request, _ Options) (Result, *Refusal) {
	result, refusal := p.readEvents(r)
	for _, interaction := range discordInteractions {
		if len(result.Events) == 1 && result.Events[0].Type == interaction.eventType {
			result.Reply = newReply(http.StatusOK, "application/json", interaction.answer)
		}
	}
	return result, refusal
}
