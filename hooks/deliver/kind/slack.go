package kind

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"onceover/hooks/platform/chat"
)

// Slack is for an incoming webhook of Slack or Mattermost.
var Slack = register(Kind{
	Name: "slack", order: 30,
	Label: "The summary, for Slack or Mattermost", Service: "Slack", Icon: IconChat,
	Gap:      time.Second,
	TextOnly: true,
	check:    checkURL, write: writeSlack, send: sendHTTP,
})

// maxSlackText is within Mattermost's 16,383 characters even if every one is escaped.
const maxSlackText = 3000

// slackMessage keeps the summary alone in text, which programs read.
type slackMessage struct {
	Text        string            `json:"text"`
	Markup      bool              `json:"mrkdwn"`
	UnfurlLinks bool              `json:"unfurl_links"`
	UnfurlMedia bool              `json:"unfurl_media"`
	Attachments []slackAttachment `json:"attachments,omitempty"`
}

type slackAttachment struct {
	Fallback  string `json:"fallback"`
	Title     string `json:"title,omitempty"`
	TitleLink string `json:"title_link,omitempty"`
	Footer    string `json:"footer,omitempty"`
}

func writeSlack(m chat.Message) Post {
	message := slackMessage{Text: slackText(chat.Cut(m.Text, maxSlackText))}
	footer := slackText(m.Title)
	switch {
	case m.Link != "":
		message.Attachments = []slackAttachment{
			{Fallback: chat.LinkLabel, Title: chat.LinkLabel, TitleLink: m.Link, Footer: footer},
		}
	case footer != "" || bareURL.MatchString(m.Text):
		// Mattermost ignores unfurl_links, but previews no URL in a post that has an attachment.
		footer = cmp.Or(footer, "Onceover")
		message.Attachments = []slackAttachment{{Fallback: footer, Footer: footer}}
	}
	return jsonPost(message)
}

var (
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	bareURL      = regexp.MustCompile(`(?i)://|\bwww\d*\.`)

	// A heading, list, rule, table or indented code.
	blockStart = regexp.MustCompile(`(?m)^(?:[ \t]*(?:(?:#+|[-+*]|\d+[.)])(?:[ \t]|$)|[-=_*|:][-=_*|: \t]*$)| {4}| *\t)`)
	// A link, or the definition of one.
	linkBreaker = strings.NewReplacer("](", "]"+chat.Joiner+"(", "]:", "]"+chat.Joiner+":")
	// An escape, a ~channel, a strike or an :emoji:.
	inlineMarkup = regexp.MustCompile(`\\+~*[[:punct:]]|~+[a-zA-Z]|~~+|\B:[a-z+][\w+-]*:`)

	// An invisible character does not stop these three from being read as markup, so where they could form a
	// pair they are replaced by look-alikes.
	starPair       = regexp.MustCompile(`\*[^*]+\*`)
	backtickPair   = regexp.MustCompile("`[^`]+`|```")
	underscorePair = regexp.MustCompile(`(?s)(?:^|[^a-zA-Z0-9_])_.*_(?:$|[^a-zA-Z0-9_])`)
	underscoreOpen = regexp.MustCompile(`\b_+`)
)

// slackText is safe in Slack and in Mattermost, which reads Markdown whatever
// mrkdwn says. A backslash would show in Slack, so none is used. Text that holds
// no markup is returned as it is.
func slackText(text string) string {
	if starPair.MatchString(text) {
		text = strings.ReplaceAll(text, "*", "∗")
	}
	if backtickPair.MatchString(text) {
		text = strings.ReplaceAll(text, "`", "ˋ")
	}
	if underscorePair.MatchString(text) {
		text = underscoreOpen.ReplaceAllStringFunc(text, func(run string) string {
			return strings.Repeat("＿", len(run))
		})
	}
	text = linkBreaker.Replace(blockStart.ReplaceAllString(text, chat.Joiner+"$0"))
	text = inlineMarkup.ReplaceAllStringFunc(text, func(markup string) string {
		return strings.Join(strings.Split(markup, ""), chat.Joiner)
	})
	return slackEscaper.Replace(chat.WithoutMentions(text))
}
