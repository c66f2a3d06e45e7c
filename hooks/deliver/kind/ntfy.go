package kind

import (
	"mime"
	"net/http"
	"time"

	"onceover/hooks/platform/chat"
)

// Ntfy is for a topic's URL.
var Ntfy = register(Kind{
	Name: "ntfy", order: 60,
	Label: "The summary, for ntfy", Service: "ntfy", Icon: IconChat,
	Gap:   5 * time.Second, // the rate at which a visitor's allowance refills
	check: checkURL, write: writeNtfy, send: sendHTTP,
})

// maxNtfyText is under the 4,096 bytes from which ntfy makes a message an attachment.
const maxNtfyText = 4000

// writeNtfy escapes nothing: ntfy reads Markdown only when a header asks for it.
func writeNtfy(m chat.Message) Post {
	header := http.Header{"Content-Type": {plainText}}
	if m.Title != "" {
		header.Set("X-Title", mime.BEncoding.Encode("UTF-8", chat.WithoutEncodedWords(m.Title)))
	}
	if m.Link != "" {
		header.Set("X-Click", m.Link)
	}
	return Post{header, []byte(chat.Cut(m.Text, maxNtfyText))}
}
