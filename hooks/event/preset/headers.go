package preset

import (
	"net/http"
	"strconv"

	"onceover/hooks/event/payload"
)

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

// retryNote turns a sender's attempt counter into "retry 2", or "" for a first attempt. first is the
// counter's value on that attempt.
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
