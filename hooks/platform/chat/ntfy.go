package chat

import (
	"mime"
	"net/http"
)

// maxNtfyText is under the 4,096 bytes from which ntfy makes a message an attachment.
const maxNtfyText = 4000

// ntfyPost is for a topic's URL. ntfy reads Markdown only when a header asks for it.
func ntfyPost(m Message) Post {
	header := http.Header{"Content-Type": {plainText}}
	if m.Title != "" {
		header.Set("X-Title", mime.BEncoding.Encode("UTF-8", withoutEncodedWords(m.Title)))
	}
	if m.Link != "" {
		header.Set("X-Click", m.Link)
	}
	return Post{header, []byte(cut(m.Text, maxNtfyText))}
}
