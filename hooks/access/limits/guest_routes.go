package limits

import (
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

const (
	maxGuestURL = 8 << 10

	downloadBackup = "GET /api/backups/{key}"
)

// guestRoutes are all that a guest may use under /api. Each page says for itself whom it is for.
var guestRoutes = []string{
	"GET /api/health",

	"GET /api/collections/{collection}/auth-methods",
	"POST /api/collections/{collection}/auth-with-password",
	"POST /api/collections/{collection}/auth-with-oauth2",
	"POST /api/collections/{collection}/request-otp",
	"POST /api/collections/{collection}/auth-with-otp",

	// These send a link by e-mail, or are where it leads.
	"POST /api/collections/{collection}/request-password-reset",
	"POST /api/collections/{collection}/confirm-password-reset",
	"POST /api/collections/{collection}/request-verification",
	"POST /api/collections/{collection}/confirm-verification",
	"POST /api/collections/{collection}/confirm-email-change",

	// PocketBase's clients get a provider's answer over realtime. A browser opens that with no header.
	"GET /api/realtime",
	"POST /api/realtime",
	"GET /api/oauth2-redirect",
	"POST /api/oauth2-redirect",

	// The dashboard's links and images carry no header either. These check a token in their URL.
	downloadBackup,
	"GET /api/files/{collection}/{recordId}/{filename}",
}

func refuseGuests(e *core.RequestEvent) error {
	const signIn = "Sign in, or give a token as Authorization: Bearer."
	pattern := e.Request.Pattern
	switch {
	case !isGuest(e):
		return e.Next()
	case len(e.Request.RequestURI) > maxGuestURL:
		return e.Error(http.StatusRequestURITooLong, "The URL is over 8 KiB.", nil)
	case !strings.Contains(pattern, "/api/"), slices.Contains(guestRoutes, pattern):
		return e.Next()
	case strings.Contains(pattern, "/records"): // the status with which a collection's rule refuses
		return e.ForbiddenError(signIn, nil)
	}
	e.Response.Header().Set("WWW-Authenticate", "Bearer")
	return e.UnauthorizedError(signIn, nil)
}

// refuseGuestsSubscriptions leaves a guest only a provider's answer. Each other subscription is kept
// in memory, and costs a query whenever a record is saved.
func refuseGuestsSubscriptions(e *core.RealtimeSubscribeRequestEvent) error {
	other := func(topic string) bool { return topic != "@oauth2" }
	if isGuest(e.RequestEvent) && slices.ContainsFunc(e.Subscriptions, other) {
		return e.ForbiddenError("Sign in to subscribe to records.", nil)
	}
	return e.Next()
}
