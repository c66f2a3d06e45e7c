// Package chat holds what messages for people share: making their text safe, and sending mail. A message's words
// come from a sender or a model, so they stay text: they ring nobody, and make no formatting, preview or link that
// hides where it leads.
package chat

// LinkLabel is ours, so that no sender chooses the words of a link.
const LinkLabel = "Open in Onceover"

// Message is what to say, to any service.
type Message struct {
	Title string // such as the source and type; may be empty
	Text  string // a sender's or a model's words
	Link  string // the absolute URL of our page; may be empty
	// Subject is an e-mail's, when the start of Text would not do.
	Subject string
	Test    bool // puts "[test] " before the text
}
