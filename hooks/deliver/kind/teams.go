package kind

import (
	"strings"
	"time"

	"onceover/hooks/platform/chat"
)

// Teams is for a Workflows webhook.
var Teams = register(Kind{
	Name: "teams", order: 50,
	Label: "The summary, for Teams", Service: "Microsoft Teams", Icon: IconChat,
	Gap:   12 * time.Second, // the Flow bot posts 25 in 5 minutes, and the webhook answers 202 before it tries
	check: checkURL, write: writeTeams, send: sendHTTP,
})

// maxTeamsText keeps a card under Teams' 28 KB even if every character is escaped.
const maxTeamsText = 4000

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string       `json:"contentType"`
	Content     adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Schema  string       `json:"$schema"`
	Type    string       `json:"type"`
	Version string       `json:"version"`
	Body    []richText   `json:"body"`
	Actions []cardAction `json:"actions,omitempty"`
}

// richText is used in place of a TextBlock, which would read Markdown.
type richText struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
}

type textRun struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	IsSubtle bool   `json:"isSubtle,omitempty"`
}

type cardAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// A text run still knows <at> for a mention and {{DATE()}} for a date.
var teamsEscaper = strings.NewReplacer("<", "<"+chat.Joiner, "{{", "{"+chat.Joiner+"{"+chat.Joiner)

func writeTeams(m chat.Message) Post {
	paragraph := func(text string, subtle bool) richText {
		return richText{"RichTextBlock", []textRun{{"TextRun", teamsEscaper.Replace(text), subtle}}}
	}
	card := adaptiveCard{
		Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2",
		Body: []richText{paragraph(chat.Cut(m.Text, maxTeamsText), false)},
	}
	if m.Title != "" {
		card.Body = append(card.Body, paragraph(m.Title, true))
	}
	if m.Link != "" {
		card.Actions = []cardAction{{"Action.OpenUrl", chat.LinkLabel, m.Link}}
	}
	return jsonPost(teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}})
}
