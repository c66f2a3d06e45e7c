package account

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/clock"
)

const (
	maxAttempts   = 10
	attemptWindow = time.Minute
	// maxAddresses bounds the memory. Past it, new addresses share one allowance: a cache that made room
	// for them would forget the counts of the others.
	maxAddresses = 10_000
)

// TooManyAttempts is the message of a sign-in that is over the limit.
const TooManyAttempts = "Too many attempts. Wait a minute, then try again."

// Attempts limits guesses at PocketBase's auth routes, and so at the login page,
// which signs in through them. Unlike PocketBase's own limiter it does not count
// a sign-in that succeeds, so colleagues behind one address cannot lock each other out.
type Attempts struct {
	Clock *clock.Clock

	mu     sync.Mutex
	until  time.Duration // of the monotonic clock
	counts map[netip.Prefix]int
}

// Limit is the middleware, for every route.
func (a *Attempts) Limit(e *core.RequestEvent) error {
	action := path.Base(e.Request.Pattern)
	signIn := strings.HasPrefix(action, "auth-with-")
	if !signIn && !strings.HasPrefix(action, "request-") && !strings.HasPrefix(action, "confirm-") {
		return e.Next()
	}
	if e.Request.Context().Value(exemptKey{}) != nil {
		return e.Next()
	}
	// An attempt is counted before it is tried, so that guesses in parallel count too.
	refund, wait := a.take(network(e.RealIP()))
	if wait > 0 {
		e.Response.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())+1))
		return e.Error(http.StatusTooManyRequests, TooManyAttempts, nil)
	}
	err := e.Next()
	if signIn && (err == nil || errors.Is(err, apis.ErrMFA)) {
		refund()
	}
	return err
}

type exemptKey struct{}

// ExemptFromLimit marks a request whose sign-in is not counted as an attempt, because it has shown a valid link.
func ExemptFromLimit(e *core.RequestEvent) {
	e.Request = e.Request.WithContext(context.WithValue(e.Request.Context(), exemptKey{}, true))
}

func (a *Attempts) take(from netip.Prefix) (refund func(), wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.Clock.Monotonic()
	if now >= a.until {
		a.until = now + attemptWindow
		a.counts = map[netip.Prefix]int{}
	}
	counts := a.counts
	if _, known := counts[from]; !known && len(counts) >= maxAddresses {
		from = netip.Prefix{}
	}
	if counts[from] >= maxAttempts {
		return nil, a.until - now
	}
	counts[from]++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		counts[from]--
	}, 0
}

// network is what one client controls: an IPv4 address, or an IPv6 /64.
func network(ip string) netip.Prefix {
	address, _ := netip.ParseAddr(ip) // all that cannot be read share the zero prefix
	address = address.Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}
