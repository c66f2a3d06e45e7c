package kind

import (
	"context"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"onceover/hooks/platform/chat"
)

// Discord is for a channel's webhook.
var Discord = register(Kind{
	Name: "discord", order: 40,
	Label: "The summary, for Discord", Service: "Discord", Icon: IconChat,
	Gap:   2 * time.Second, // 30 a minute to a channel
	check: checkURL, write: writeDiscord, send: sendToDiscord,
})

// sendToDiscord has Discord wait until it has saved the message. Otherwise it answers 204 even for one that it drops.
func sendToDiscord(ctx context.Context, s *Sender, r *Request) Result {
	query := r.URL.Query()
	query.Set("wait", "true")
	r.URL.RawQuery = query.Encode()
	return sendHTTP(ctx, s, r)
}

const (
	maxDiscordContent = 2000 // characters
	suppressEmbeds    = 1 << 2
)

type discordMessage struct {
	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		Parse []string `json:"parse"` // empty rings nobody; absent rings everybody
	} `json:"allowed_mentions"`
}

func writeDiscord(m chat.Message) Post {
	var about []string
	if m.Title != "" {
		about = append(about, discordText(m.Title))
	}
	if m.Link != "" {
		about = append(about, "["+chat.LinkLabel+"](<"+m.Link+">)")
	}
	footer := ""
	if len(about) > 0 {
		footer = "\n-# " + strings.Join(about, " · ") // "-#" makes a line small
	}
	message := discordMessage{Flags: suppressEmbeds}
	message.AllowedMentions.Parse = []string{}
	// The text is cut before it is escaped, so that no escape is cut in two.
	for limit := 3 * maxDiscordContent; ; limit = limit * 9 / 10 {
		message.Content = discordText(chat.Cut(m.Text, limit)) + footer
		if len(utf16.Encode([]rune(message.Content))) <= maxDiscordContent {
			return jsonPost(message)
		}
	}
}

var (
	// The colon of a URL is escaped too, or the URL would show the backslashes within it.
	discordInline = regexp.MustCompile("[\\\\*_~`|\\[\\]<>]|://")
	discordBlock  = regexp.MustCompile(`(?m)^([ \t]*)(-|#+[ \t])`)
	discordList   = regexp.MustCompile(`(?m)^([ \t]*\d+)(\.[ \t])`)
)

// discordText escapes markup with backslashes, which Discord does not show.
func discordText(text string) string {
	text = discordInline.ReplaceAllString(chat.WithoutMentions(text), `\$0`)
	return discordList.ReplaceAllString(discordBlock.ReplaceAllString(text, `$1\$2`), `$1\$2`)
}
