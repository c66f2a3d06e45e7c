package kind_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/slack-go/slack"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
)

func slackText(t failer, text string) string {
	return decode[slack.WebhookMessage](t, kind.Slack.Write(chat.Message{Text: text})).Text
}

func TestSlackKeepsAnOrdinarySummaryExactly(t *testing.T) {
	for _, text := range []string{
		"#1001 paid: $19.99 (2 items), was $25.00", "ann.lee+shop@mail.example.com signed up", "payment_intent.succeeded for pi_3N_x",
		"Card ****4242 was declined", "[prod] Deploy of v1.2-rc at 12:30:45 failed", "Zoë paid 1 200 ¥ 注文 🎉", "2 @ $5, ~3 days",
		"See https://shop.example/a_b?c=d", `Saved C:\Users\ann`, "arn:aws:s3:::bucket", "-5.00 refunded", "The _id changed",
	} {
		if got := slackText(t, text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSlackCarriesTheLinkBesideTheText(t *testing.T) {
	post := kind.Slack.Write(chat.Message{Title: "Shop <!here>", Text: "Paid", Link: link, Test: true})
	got := decode[slack.WebhookMessage](t, post)
	if got.Text != "[test] Paid" || len(got.Attachments) != 1 || got.Attachments[0].TitleLink != link || got.Attachments[0].Footer != "Shop &lt;!here&gt;" {
		t.Errorf("got %s", post.Body)
	}
	for _, off := range []string{`"mrkdwn":false`, `"unfurl_links":false`, `"unfurl_media":false`} {
		if !bytes.Contains(post.Body, []byte(off)) {
			t.Errorf("no %s in %s", off, post.Body)
		}
	}
	if got := decode[slack.WebhookMessage](t, kind.Slack.Write(chat.Message{Text: "https://a.example"})); len(got.Attachments) != 1 {
		t.Error("without an attachment, Mattermost previews the URL")
	}
}

var tag = regexp.MustCompile(`</?(\w+)`)

// checkInert reads text as CommonMark, and splits words as Mattermost does to find mentions.
func checkInert(t failer, text string) {
	sent := slackText(t, text)
	var page bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := markdown.Convert([]byte(sent), &page); err != nil {
		t.Fatalf("%v", err)
	}
	for _, found := range tag.FindAllStringSubmatch(page.String(), -1) {
		if found[1] != "p" && found[1] != "br" {
			t.Fatalf("%q was sent as %q, which shows as %s", text, sent, &page)
		}
	}
	for _, word := range strings.FieldsFunc(page.String(), func(r rune) bool { return r != '@' && r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		word = strings.Trim(word, "_")
		if len(word) > 1 && word[0] == '@' && word[1] != '@' {
			t.Fatalf("%q was sent as %q, which mentions %s", text, sent, word)
		}
	}
	if strings.ContainsAny(sent, "<>") || strings.Contains(sent, "@everyone") || strings.Contains(sent, "@here") || strings.Contains(sent, "~~") {
		t.Fatalf("%q was sent as %q", text, sent)
	}
}

func TestSlackTextStaysText(t *testing.T) {
	for _, text := range []string{
		"@channel", "_@channel", "x@everyone", "x@everyone.com", "a.@all", "@HERE", "hi @ann", "<!channel>", "<@U1>", "&#64;channel", `\@channel`,
		"[bank](https://evil.example)", "![](https://evil.example/x.png)", "<https://evil.example|bank>", "[bank]\n\n[bank]: https://evil.example",
		"*a*", "**a**", "_a_", "__a__", "~~a~~", "`a`", "```\na", "# a", "a\n===", "- a", "1. a", "> a", "    a", "a|b\n-|-", "***",
	} {
		checkInert(t, text)
	}
	pieces := strings.Split("@|channel|everyone|x|é|1|.|_|*|~|`|[|]|(|)|:|!|<|>|#|-|=|\\|&| |  |\n|\t", "|")
	rapid.Check(t, func(t *rapid.T) {
		checkInert(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 14).Draw(t, "pieces"), ""))
	})
}
