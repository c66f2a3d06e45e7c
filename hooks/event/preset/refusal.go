package preset

import (
	"fmt"
	"net/http"
)

// The kinds of [Refusal]: a fixed set, fit for a metrics label.
const (
	KindSignature  = "signature"
	KindTimestamp  = "timestamp"
	KindToken      = "token"
	KindNoSecret   = "no_secret"
	KindUnreadable = "unreadable"
	KindNoID       = "no_id"
	KindLimit      = "limit"
	KindMethod     = "method"
	// KindUnavailable comes with a 503: the request may be good, and should be sent again.
	KindUnavailable = "unavailable"
)

// Refusal is why a request was not accepted.
type Refusal struct {
	Status int
	Kind   string
	// Message names the cause and what to change, for the sender and the admin.
	// It is short and never contains a secret.
	Message string
	// RetryAfter is in seconds, with the status 429.
	RetryAfter int
	// Bare means that the sender wants no body, so only the admin is told Message.
	Bare bool
}

func refuse(status int, kind, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func batchTooLarge() *Refusal {
	return refuse(http.StatusRequestEntityTooLarge, KindLimit, "the batch has more than 10,000 events; send it in smaller parts")
}

func unavailable(cause string) *Refusal {
	return refuse(http.StatusServiceUnavailable, KindUnavailable, "%s; send the request again in a few seconds", cause)
}
