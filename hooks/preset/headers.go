package preset

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
)

const maxHeaderBytes = 2048

// commonHeaders are kept for every preset. Content-Type is first, since a stored form cannot be read without it.
var commonHeaders = []string{
	"Content-Type", "Content-Encoding", "User-Agent", "Idempotency-Key", "X-Request-Id", "Traceparent",
	"X-Attempt-Number", "X-Retry-Count", "X-Slack-Retry-Num", "X-Slack-Retry-Reason",
}

// keptHeaders lists the allow-listed headers that the request has.
func (p *Preset) keptHeaders(header http.Header, o Options) string {
	lines := make([]byte, 0, 512)
	keep := func(name string) {
		values := header[name]
		if len(values) == 0 || o.Header != "" && strings.EqualFold(name, o.Header) {
			return
		}
		if value := redact.SafeLine(values[0], 256); len(lines)+len(name)+len(value)+3 <= maxHeaderBytes {
			lines = append(append(append(append(lines, name...), ": "...), value...), '\n')
		}
	}
	for _, name := range commonHeaders {
		keep(name)
	}
	for _, name := range p.headers {
		keep(name)
	}
	if p.Name == "custom" {
		for _, name := range slices.Concat(o.IDHeaders, []string{o.TypeHeader}) {
			if name = http.CanonicalHeaderKey(name); !redact.IsSecretKey(name) && !slices.Contains(commonHeaders, name) {
				keep(name)
			}
		}
	}
	return string(lines)
}

// retryFromHeaders reads what the sender says about this attempt.
func retryFromHeaders(header http.Header) string {
	if retry := retryNote(header.Get("X-Slack-Retry-Num"), 0); retry != "" {
		if reason := payload.Line(header.Get("X-Slack-Retry-Reason"), 40); reason != "" {
			return retry + " (" + reason + ")"
		}
		return retry
	}
	if retry := retryNote(header.Get("X-Attempt-Number"), 1); retry != "" {
		return retry
	}
	return retryNote(header.Get("X-Retry-Count"), 0)
}

// retryNote words a counter that stands at first on the first attempt.
func retryNote(counter string, first int) string {
	if counter == "" {
		return ""
	}
	n, err := strconv.Atoi(counter)
	if err != nil || n <= first {
		return ""
	}
	return "retry " + strconv.Itoa(n-first)
}

// unquote reads a header value that may be an HTTP quoted string.
func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	text := make([]byte, 0, len(value))
	for i := 1; i < len(value)-1; i++ {
		if value[i] == '\\' && i < len(value)-2 {
			i++
		}
		text = append(text, value[i])
	}
	return string(text)
}
