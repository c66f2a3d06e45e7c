package kind_test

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

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
)

const link = "https://inbox.example/events/abc"

type failer interface{ Fatalf(string, ...any) }

func decode[T any](t failer, post kind.Post) (message T) {
	if err := json.Unmarshal(post.Body, &message); err != nil || post.Header.Get("Content-Type") != "application/json" {
		t.Fatalf("%v in %v %s", err, post.Header, post.Body)
	}
	return message
}

func TestDiscordRingsNobodyAndEmbedsNothing(t *testing.T) {
	got := decode[discordgo.WebhookParams](t, kind.Discord.Write(chat.Message{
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
	body := kind.Teams.Write(chat.Message{Title: "Shop", Text: "<at>Ann</at> {{DATE(x)}} [a](b)", Link: link}).Body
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
	post := kind.Ntfy.Write(chat.Message{Title: "Café\r\nX-Email: a@b.example =?utf-8?q?=0A?=", Text: "注文 **1**", Link: link})
	title, err := new(mime.WordDecoder).DecodeHeader(post.Header.Get("X-Title"))
	if err != nil || title != "Café X-Email: a@b.example =\u2060?utf-8?q?=0A?=" {
		t.Errorf("title %q, %v", title, err)
	}
	if len(post.Header) != 3 || post.Header.Get("X-Click") != link || string(post.Body) != "注文 **1**" {
		t.Errorf("got %v %s", post.Header, post.Body)
	}
	if post := kind.Ntfy.Write(chat.Message{Text: "a", Link: link + "\r\nX-Email: a@b.example"}); len(post.Header) != 1 {
		t.Errorf("a broken link was sent: %v", post.Header)
	}
}

func TestLongMessagesFitAndKeepTheirLink(t *testing.T) {
	for _, unit := range []string{"a", "&", "<", "*_", "😀", "\"", "\xff", "@a "} {
		m := chat.Message{Title: strings.Repeat(unit, 1000), Text: strings.Repeat(unit, 50_000), Link: link}
		for format, over := range map[*kind.Kind]func(kind.Post) bool{
			kind.Slack: func(p kind.Post) bool { return utf8.RuneCountInString(decode[slack.WebhookMessage](t, p).Text) > 16383 },
			kind.Discord: func(p kind.Post) bool {
				return len(utf16.Encode([]rune(decode[discordgo.WebhookParams](t, p).Content))) > 2000
			},
			kind.Teams: func(p kind.Post) bool { return len(p.Body) > 28_000 },
			kind.Ntfy:  func(p kind.Post) bool { return len(p.Body) >= 4096 },
			kind.Email: func(p kind.Post) bool { return len(mime.QEncoding.Encode("UTF-8", p.Header.Get("Subject"))) > 980 },
		} {
			post := format.Write(m)
			if over(post) || !utf8.Valid(post.Body) || !strings.Contains(string(post.Body)+post.Header.Get("X-Click"), link) {
				t.Errorf("%s, of %q: %d bytes", format.Name, unit, len(post.Body))
			}
		}
	}
}
