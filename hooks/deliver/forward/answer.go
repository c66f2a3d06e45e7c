package forward

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/guard"
	"onceover/hooks/store"
)

const (
	// keptReply is how many characters of a reply are stored.
	keptReply = 200
	// shortestToken is the length from which a piece of a URL is taken for a secret.
	shortestToken = 8
)

func answered(to store.Destination, r *request, status int, body string) store.Answer {
	text := strings.TrimSpace(fmt.Sprintf("Answered %d %s", status, http.StatusText(status))) + "."
	switch {
	case status/100 == 3:
		text += " Redirects are not followed: give the final URL."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		text += " Check that both sides have the same secret."
	}
	return store.Answer{Status: status, Text: text, Reply: payload.Line(withoutSecrets(to, body, r.secrets...), keptReply)}
}

// notSent keeps the cause apart from our sentence, since it may quote the event.
func notSent(to store.Destination, failure unsendable) store.Answer {
	return store.Answer{Text: failure.what, Reply: redact.SafeLine(withoutSecrets(to, failure.cause.Error()), keptReply)}
}

func noAnswer(to store.Destination, err error, timeout time.Duration) store.Answer {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err // the outer one quotes the URL
	}
	blocked, isBlocked := errors.AsType[guard.BlockedError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	var text string
	switch {
	case isBlocked:
		text = "Not sent: " + blocked.Error() + "."
	case isLookup:
		text = "Not sent: the name " + lookup.Name + " could not be resolved."
	case isNetwork && network.Timeout():
		text = fmt.Sprintf("No answer within %s.", timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		text = "The connection was refused."
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		text = "The connection was closed before an answer came."
	default:
		text = "The request failed: " + payload.Line(withoutSecrets(to, err.Error()), keptReply) + "."
	}
	return store.Answer{Text: text}
}

// withoutSecrets takes the destination's secrets out of a text. An error page often
// quotes the path that it was asked for, and a Slack URL's path is its key.
func withoutSecrets(to store.Destination, text string, more ...string) string {
	if text == "" {
		return ""
	}
	secrets := append([]string{to.Secret}, more...)
	for _, value := range to.Headers {
		for word := range strings.FieldsSeq(value) {
			if len(word) >= shortestToken {
				secrets = append(secrets, word)
			}
		}
	}
	if u, err := url.Parse(to.URL); err == nil {
		password, _ := u.User.Password()
		query, _ := url.QueryUnescape(u.RawQuery) // a query that cannot be unescaped is still covered as it is
		if user := u.User.Username(); u.User != nil {
			secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
			if len(user) >= shortestToken {
				secrets = append(secrets, user)
			}
		}
		secrets = append(secrets, password, u.RequestURI(), u.EscapedPath(), u.Path, u.RawQuery)
		for piece := range strings.FieldsFuncSeq(u.RequestURI()+"/"+u.Path+"/"+query, func(r rune) bool { return strings.ContainsRune("/?&=", r) }) {
			if len(piece) >= shortestToken {
				secrets = append(secrets, piece)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) > 1 {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}
