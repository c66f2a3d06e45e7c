package chat

import "strings"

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
var teamsEscaper = strings.NewReplacer("<", "<"+joiner, "{{", "{"+joiner+"{"+joiner)

func teamsPost(m Message) Post {
	paragraph := func(text string, subtle bool) richText {
		return richText{"RichTextBlock", []textRun{{"TextRun", teamsEscaper.Replace(text), subtle}}}
	}
	card := adaptiveCard{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2",
		Body: []richText{paragraph(cut(m.Text, maxTeamsText), false)}}
	if m.Title != "" {
		card.Body = append(card.Body, paragraph(m.Title, true))
	}
	if m.Link != "" {
		card.Actions = []cardAction{{"Action.OpenUrl", linkLabel, m.Link}}
	}
	return jsonPost(teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}})
}
