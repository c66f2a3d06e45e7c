// Package chat writes one message for Slack, Discord, Teams, ntfy or e-mail.
// A message's words come from a sender or a model, so they stay text: they ring
// nobody, and make no formatting, preview or link that hides where it leads.
package chat

import (
	"bytes"
	"encoding/json"
	"net/http"
	"time"
)

// The formats. Slack's is also Mattermost's, and Teams means a Workflows webhook.
const (
	Slack   = "slack"
	Discord = "discord"
	Teams   = "teams"
	Ntfy    = "ntfy"
	Email   = "email"
)

// linkLabel is ours, so that no sender chooses the words of a link.
const linkLabel = "Open in Onceover"

// Message is what to say, in any format.
type Message struct {
	Title string // such as the source and type; may be empty
	Text  string // a sender's or a model's words
	Link  string // the absolute URL of our page; may be empty
	// Subject is an e-mail's, when the start of Text would not do.
	Subject string
	Test    bool // puts "[test] " before the text
}

// Post is a request to a service's webhook.
type Post struct {
	Header http.Header // with Content-Type
	Body   []byte
}

// Is reports whether a format is one of this package's.
func Is(format string) bool {
	switch format {
	case Slack, Discord, Teams, Ntfy, Email:
		return true
	}
	return false
}

// Write returns the request for a message, cut to the service's limits. For
// Email it is only a preview. An unknown format is written as Slack's.
func Write(format string, m Message) Post {
	m = m.cleaned()
	switch format {
	case Discord:
		return discordPost(m)
	case Teams:
		return teamsPost(m)
	case Ntfy:
		return ntfyPost(m)
	case Email:
		return Post{http.Header{"Content-Type": {plainText}, "Subject": {mailSubject(m)}}, []byte(mailBody(m))}
	}
	return slackPost(m)
}

// Gap is the least time between two messages that a service takes for long, or 0.
func Gap(format string) time.Duration {
	switch format {
	case Slack:
		return time.Second
	case Discord:
		return 2 * time.Second // 30 a minute to a channel
	case Teams:
		return 12 * time.Second // the Flow bot posts 25 in 5 minutes, and the webhook answers 202 before it tries
	case Ntfy:
		return 5 * time.Second // the rate at which a visitor's allowance refills
	}
	return 0
}

func jsonPost[T slackMessage | discordMessage | teamsMessage](message T) Post {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message) // texts, numbers and booleans always encode
	return Post{http.Header{"Content-Type": {"application/json"}}, bytes.TrimSuffix(out.Bytes(), []byte("\n"))}
}
