// Package limits bounds what anyone but an admin can make the server read and hold, on every route of
// PocketBase's router. Senders do not come through that router, and so keep the rest.
package limits

import (
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/access/account"
	"onceover/hooks/access/token"
	"onceover/hooks/platform/clock"
)

// The ids of the middlewares, for a route that has a limit of its own to unbind.
const (
	BodyID         = "onceoverBodyLimit"
	OpenRequestsID = "onceoverOpenRequests"
)

// PocketBase takes about 25 times a JSON body's size to read it, and does so before it checks a collection's rules.
const (
	// GuestBody has room for the longest code of an OAuth2 provider.
	GuestBody  = 16 << 10
	viewerBody = 64 << 10
)

// afterAuth is the priority at which a request's account is known, and nothing of its body is read yet.
const afterAuth = apis.DefaultSuperuserIPsWhitelistMiddlewarePriority + 1

// Bind adds the limits. mostGuests is how many requests with no account may be open at once.
func Bind(app core.App, r *router.Router[*core.RequestEvent], mostGuests int) {
	open := newOpenRequests(mostGuests)
	r.Bind(
		&hook.Handler[*core.RequestEvent]{Priority: apis.DefaultWWWRedirectMiddlewarePriority - 1, Func: dropUnreadBody},
		&hook.Handler[*core.RequestEvent]{Priority: afterAuth, Func: refuseGuests},
		&hook.Handler[*core.RequestEvent]{Priority: afterAuth + 1, Id: BodyID, Func: limitBody},
		&hook.Handler[*core.RequestEvent]{Priority: afterAuth + 2, Id: OpenRequestsID, Func: open.limit},
	)
	app.OnRealtimeSubscribeRequest().BindFunc(refuseGuestsSubscriptions)
}

func isGuest(e *core.RequestEvent) bool { return account.AccessOf(e.Auth).Role == "" }

func limitBody(e *core.RequestEvent) error {
	switch {
	case token.Administers(e):
		return e.Next()
	case isGuest(e):
		return apis.BodyLimit(GuestBody).Func(e)
	}
	return apis.BodyLimit(viewerBody).Func(e)
}

// dropUnreadBody keeps a request that has been answered from holding its connection: net/http would wait
// minutes for the rest of its body.
func dropUnreadBody(e *core.RequestEvent) error {
	if e.Request.ContentLength == 0 {
		return e.Next()
	}
	body := e.Request.Body
	connection := http.NewResponseController(e.Response) // a page's own request to the API has none
	err := e.Next()
	_ = connection.SetReadDeadline(clock.Deadline(time.Second))
	_ = body.Close() // which reads the rest or, failing that, has the connection closed after the answer
	_ = connection.SetReadDeadline(time.Time{})
	return err
}
