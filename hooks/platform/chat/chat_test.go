package chat_test

import (
	"encoding/json"
	"mime"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"
	"github.com/slack-go/slack"
	"github.com/tidwall/gjson"

	"onceover/hooks/platform/chat"
)

const link = "https://inbox.example/events/abc"

type failer interface{ Fatalf(string, ...any) }

func decode[T any](t failer, post chat.Post) (message T) {
	if err := json.Unmarshal(post.Body, &message); err != nil || post.Header.Get("Content-Type") != "application/json" {
		t.Fatalf("%v in %v %s", err, post.Header, post.Body)
	}
	return message
}

func TestDiscordRingsNobodyAndEmbedsNothing(t *testing.T) {
	got := decode[discordgo.WebhookParams](t, chat.Write(chat.Discord, chat.Message{
		Title: "Shop · order_paid", Text: "# x@everyone <@1> [a](https://evil.example) ||*b*|| \\\n1. #1001 é", Link: link}))
	want := "\\# x@\u2060everyone \\<@\u20601\\> \\[a\\](https\\://evil.example) \\|\\|\\*b\\*\\|\\| \\\\\n1\\. #1001 é\n" +
		"-# Shop · order\\_paid · [Open in Onceover](<" + link + ">)"
	if got.Content != want {
		t.Errorf("got  %q\nwant %q", got.Content, want)
	}
	if m := got.AllowedMentions; m == nil || m.Parse == nil || len(m.Parse) > 0 || got.Flags != discordgo.MessageFlagsSuppressEmbeds {
		t.Errorf("mentions %+v, flags %d", m, got.Flags)
	}
}

func TestTeamsGetsACardWithoutMarkdown(t *testing.T) {
	body := chat.Write(chat.Teams, chat.Message{Title: "Shop", Text: "<at>Ann</at> {{DATE(x)}} [a](b)", Link: link}).Body
	for path, want := range map[string]string{
		"type":                                        "message",
		"attachments.0.contentType":                   "application/vnd.microsoft.card.adaptive",
		"attachments.0.content.type":                  "AdaptiveCard",
		"attachments.0.content.body.#.type":           `["RichTextBlock","RichTextBlock"]`,
		"attachments.0.content.body.0.inlines.0.text": "<\u2060at>Ann<\u2060/at> {\u2060{\u2060DATE(x)}} [a](b)",
		"attachments.0.content.body.1.inlines.0.text": "Shop",
		"attachments.0.content.actions.0.url":         link,
	} {
		if got := gjson.GetBytes(body, path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestNtfyHeadersHoldOnlyWhatWasMeant(t *testing.T) {
	post := chat.Write(chat.Ntfy, chat.Message{Title: "Café\r\nX-Email: a@b.example =?utf-8?q?=0A?=", Text: "注文 **1**", Link: link})
	title, err := new(mime.WordDecoder).DecodeHeader(post.Header.Get("X-Title"))
	if err != nil || title != "Café X-Email: a@b.example =\u2060?utf-8?q?=0A?=" {
		t.Errorf("title %q, %v", title, err)
	}
	if len(post.Header) != 3 || post.Header.Get("X-Click") != link || string(post.Body) != "注文 **1**" {
		t.Errorf("got %v %s", post.Header, post.Body)
	}
	if post := chat.Write(chat.Ntfy, chat.Message{Text: "a", Link: link + "\r\nX-Email: a@b.example"}); len(post.Header) != 1 {
		t.Errorf("a broken link was sent: %v", post.Header)
	}
}

func TestLongMessagesFitAndKeepTheirLink(t *testing.T) {
	for _, unit := range []string{"a", "&", "<", "*_", "😀", "\"", "\xff", "@a "} {
		m := chat.Message{Title: strings.Repeat(unit, 1000), Text: strings.Repeat(unit, 50_000), Link: link}
		for format, over := range map[string]func(chat.Post) bool{
			chat.Slack: func(p chat.Post) bool { return utf8.RuneCountInString(decode[slack.WebhookMessage](t, p).Text) > 16383 },
			chat.Discord: func(p chat.Post) bool {
				return len(utf16.Encode([]rune(decode[discordgo.WebhookParams](t, p).Content))) > 2000
			},
			chat.Teams: func(p chat.Post) bool { return len(p.Body) > 28_000 },
			chat.Ntfy:  func(p chat.Post) bool { return len(p.Body) >= 4096 },
			chat.Email: func(p chat.Post) bool { return len(mime.QEncoding.Encode("UTF-8", p.Header.Get("Subject"))) > 980 },
		} {
			post := chat.Write(format, m)
			if over(post) || !utf8.Valid(post.Body) || !strings.Contains(string(post.Body)+post.Header.Get("X-Click"), link) {
				t.Errorf("%s, of %q: %d bytes", format, unit, len(post.Body))
			}
		}
	}
}
