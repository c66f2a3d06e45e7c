package intake

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// Answer is what a sender is told.
type Answer struct {
	preset.Reply
	// Deliveries are those that the request made.
	Deliveries []store.DeliveryKey

	// question is set if an app's own answer is to take this one's place.
	question   *preset.Question
	receivedAt time.Time
}

func (a Answer) write(w http.ResponseWriter) {
	header := w.Header()
	header["Content-Type"] = []string{"application/json"}
	header["X-Content-Type-Options"] = []string{"nosniff"}
	header["Content-Length"] = []string{strconv.Itoa(len(a.Body))} // a flushed answer is then complete
	maps.Copy(header, a.Header)
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body) // a sender that has gone will retry
}

func accepted(result preset.Result, receipt store.Receipt) Answer {
	answer := Answer{Status: http.StatusOK, Deliveries: receipt.Deliveries}
	duplicates := receipt.Duplicates()
	switch {
	case result.Reply != nil:
		answer.Reply = *result.Reply
	case receipt.Deliveries == nil:
		answer.Body = []byte(`{"ok":true,"queued":true}`)
	case result.Batch:
		answer.Body = fmt.Appendf(nil, `{"ok":true,"accepted":%d,"duplicates":%d}`,
			len(receipt.Deliveries)-duplicates, duplicates)
	case duplicates > 0:
		answer.Body = []byte(`{"ok":true,"duplicate":true}`)
	default:
		answer.Body = []byte(`{"ok":true}`)
	}
	return answer
}

func refused(refusal *preset.Refusal) Answer {
	message, _ := json.Marshal(refusal.Message) // a string always encodes
	reply := preset.Reply{Status: refusal.Status, Body: fmt.Appendf(nil, `{"ok":false,"error":%s}`, message)}
	if refusal.Bare {
		reply.Body = nil
	}
	switch refusal.Status {
	case http.StatusServiceUnavailable:
		reply.Header = http.Header{"Retry-After": {"5"}}
	case http.StatusTooManyRequests:
		reply.Header = http.Header{"Retry-After": {strconv.Itoa(refusal.RetryAfter)}}
	case http.StatusMethodNotAllowed:
		reply.Header = http.Header{"Allow": {http.MethodPost}}
	}
	return Answer{Reply: reply}
}

func unknownSource(slug string) *preset.Refusal {
	return &preset.Refusal{Status: http.StatusNotFound, Kind: "unknown_source",
		Message: fmt.Sprintf("There is no source named %q. Copy the URL from the Sources page.", payload.Line(slug, 64))}
}

func archivedSource(slug string) *preset.Refusal {
	return &preset.Refusal{Status: http.StatusNotFound, Kind: "archived",
		Message: fmt.Sprintf("The source %q is archived. Restore it on the Sources page to accept events again.", slug)}
}

func unavailable(cause string) *preset.Refusal {
	return &preset.Refusal{
		Status: http.StatusServiceUnavailable, Kind: preset.KindUnavailable,
		Message: cause + " Send it again in a few seconds.",
	}
}
