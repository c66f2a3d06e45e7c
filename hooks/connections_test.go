package hooks

import (
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type closable struct {
	net.Conn
	closed atomic.Bool
}

func (c *closable) Close() error {
	c.closed.Store(true)
	return nil
}

func TestAFullServerClosesOneConnectionThatHasOutstayedItsGrace(t *testing.T) {
	const silent, request = http.StateIdle, http.StateActive
	for name, c := range map[string]struct {
		states []http.ConnState // oldest first, of five places
		after  time.Duration
		closed []int
	}{
		"with a place free":         {[]http.ConnState{silent, silent, request, request}, time.Hour, nil},
		"within the grace":          {[]http.ConnState{silent, silent, silent, silent, silent}, time.Second, nil},
		"silent ones":               {[]http.ConnState{request, silent, silent, silent, silent}, time.Hour, []int{1}},
		"requests within the grace": {[]http.ConnState{request, request, request, request, request}, 9 * time.Second, nil},
		"slow requests":             {[]http.ConnState{request, request, request, request, request}, time.Hour, []int{0}},
	} {
		synctest.Test(t, func(t *testing.T) {
			all := &connections{server: &http.Server{}, most: 5, open: map[net.Conn]connection{}}
			var conns []*closable
			for _, state := range c.states {
				conn := &closable{}
				conns = append(conns, conn)
				all.track(conn, http.StateNew)
				all.track(conn, state)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(c.after)
			var closed []int
			for i, conn := range conns {
				if conn.closed.Load() {
					closed = append(closed, i)
				}
				all.track(conn, http.StateClosed)
			}
			if !slices.Equal(closed, c.closed) {
				t.Errorf("%s: closed %v, want %v", name, closed, c.closed)
			}
		})
	}
}
