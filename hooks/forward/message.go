package forward

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"onceover/hooks/store"
)

// webhookID is made only of what a restored backup would have too: an event
// that the backup lacks gets the same id when its sender sends it again.
// Receivers remember these ids, so the recipe must never change.
func webhookID(event store.Event, destinationID string, again int64) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s", event.SourceID, destinationID, again, event.EventID))
	return "msg_" + hex.EncodeToString(sum[:16])
}

// envelope is the standard body, but for its payload.
type envelope struct {
	EventID    string `json:"event_id"`
	Source     string `json:"source"`
	Type       string `json:"type"`
	Summary    string `json:"summary"`
	ReceivedAt string `json:"received_at"`
	Test       bool   `json:"test"`

	// These two stand in for a payload that is neither JSON nor a form.
	ContentType string `json:"content_type,omitempty"`
	Body        []byte `json:"body_base64,omitempty"`
}

// message returns the body that a destination gets for an event.
func message(format string, event store.Outgoing) []byte {
	if format == store.FormatSlack {
		if event.Test {
			return SlackMessage("[test] " + event.Summary)
		}
		return SlackMessage(event.Summary)
	}
	head := envelope{
		EventID: event.EventID, Source: event.SourceSlug, Type: event.Type, Summary: event.Summary,
		ReceivedAt: event.CreatedAt.UTC().Format("2006-01-02T15:04:05.000Z"), Test: event.Test,
	}
	text, withBytes := payloadOf(event.Body)
	if withBytes {
		head.ContentType, head.Body = event.Body.ContentType, event.Body.Bytes
	}
	// The payload is spliced in, so its numbers and the order of its keys stay as sent.
	return slices.Concat(bytes.TrimSuffix(encode(head), []byte("}")), []byte(`,"payload":`), text, []byte("}"))
}

var (
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Services that copy Slack's format ring a whole channel for these bare words.
	broadcast = regexp.MustCompile(`(?i)\B@(channel|here|everyone|all)\b`)
)

type slackBody struct {
	Text string `json:"text"`
}

// SlackMessage returns the body of a Slack-compatible message in which text
// stays text: it names no link and rings nobody.
func SlackMessage(text string) []byte {
	return encode(slackBody{broadcast.ReplaceAllString(slackEscaper.Replace(text), "@\u2060$1")})
}

func encode[T envelope | slackBody](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // texts, bytes and booleans always encode
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
