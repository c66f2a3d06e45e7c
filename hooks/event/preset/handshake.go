package preset

import (
	"encoding/json"
	"net/http"
	"strings"
)

const (
	// maxHandshakeBytes bounds the body that is read before any check.
	maxHandshakeBytes = 16 << 10
	maxChallengeBytes = 2048
)

// A handshake is a request that sets up or tests the URL. It is answered, and is not an event.
type handshake struct {
	// method is "" for any that carries events.
	method string
	when   condition
	// unsigned is true when the sender proves nothing, so it is answered before the check.
	unsigned bool

	// echo is the challenge to send back: as plain text, or under key in a JSON object.
	echo field
	key  string
	// reply is a fixed answer.
	reply *Reply
	// answer computes a reply that neither echo nor reply can give. If it returns nil, nil, the request is no
	// handshake after all. After a check, the settings hold only the secret that matched.
	answer func(Request, Settings) (*Reply, *Refusal)
}

// answerHandshake answers the first of the signed, or of the unsigned, handshakes that fits the request.
// With none it returns nil, nil.
func (p *Preset) answerHandshake(r Request, s Settings, unsigned bool) (*Reply, *Refusal) {
	if len(r.Body) > maxHandshakeBytes {
		return nil, nil
	}
	for _, h := range p.handshakes {
		if h.unsigned != unsigned || h.method != "" && h.method != r.Method {
			continue
		}
		it := r.fields(h.when.field, h.echo)
		switch challenge := h.echo.text(it); {
		case !h.when.holds(it):
		case h.answer != nil:
			if reply, refusal := h.answer(r, s); reply != nil || refusal != nil {
				return reply, refusal
			}
		case h.reply != nil:
			return h.reply, nil
		case len(challenge) > maxChallengeBytes:
			return nil, refuse(http.StatusBadRequest, KindLimit, "the challenge is longer than %d bytes", maxChallengeBytes)
		case h.key != "":
			return jsonReply(map[string]string{h.key: challenge}), nil
		default:
			return textReply(challenge), nil
		}
	}
	return nil, nil
}

// holdsMoreThanChallenge reports whether a body has more values than a challenge, its type and a token.
func holdsMoreThanChallenge(r Request) bool {
	values := 0
	for range r.item().doc.Fields() {
		values++
	}
	return values > 3
}

// Reply is an answer whose shape the sender dictates. Replies are shared: treat them as read-only.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// newReply keeps browsers from sniffing the body or running anything in it.
func newReply(status int, contentType, body string) *Reply {
	header := http.Header{"Content-Type": {contentType}, "X-Content-Type-Options": {"nosniff"}}
	if strings.Contains(strings.ToLower(contentType), "xml") {
		header.Set("Content-Security-Policy", "sandbox")
	}
	return &Reply{Status: status, Header: header, Body: []byte(body)}
}

const plainText = "text/plain; charset=utf-8"

// textReply answers 200 with text that may come from the request.
func textReply(text string) *Reply { return newReply(http.StatusOK, plainText, text) }

func jsonReply(object map[string]string) *Reply {
	body, _ := json.Marshal(object) // strings always encode
	return newReply(http.StatusOK, "application/json", string(body))
}
