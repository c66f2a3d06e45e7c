package socket

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/clock"
)

// settle is how long a connection must have been idle before closing it is unlikely to cross a request.
const settle = 200 * time.Millisecond

// Turn is one server's use of the socket, and its listener. Closing it leaves the socket open.
//
// [http.Server.Shutdown] alone drops a connection that was accepted but whose request is not read yet, and closes
// kept-alive ones under a client that is about to use them. [Turn.Drain] comes before it.
type Turn struct {
	socket    *Socket
	ended     atomic.Bool
	accepting sync.Mutex
	closed    chan struct{}
	close     sync.Once

	mu sync.Mutex
	// idle has every open connection, with a stopwatch while it is between two requests.
	idle map[net.Conn]*clock.Stopwatch
}

// Turn returns the listener for a server. The turn before it must have ended.
func (s *Socket) Turn() *Turn {
	return &Turn{socket: s, closed: make(chan struct{}), idle: map[net.Conn]*clock.Stopwatch{}}
}

// Watch must be called on the server before it serves, once its Handler and ConnState are set.
func (t *Turn) Watch(server *http.Server) {
	handler, changed := server.Handler, server.ConnState
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if t.ended.Load() {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		t.note(conn, state)
		if changed != nil {
			changed(conn, state)
		}
	}
}

func (t *Turn) note(conn net.Conn, state http.ConnState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch state {
	case http.StateActive:
		t.idle[conn] = nil
	case http.StateNew, http.StateIdle:
		t.idle[conn] = new(clock.Start())
	default:
		delete(t.idle, conn)
	}
}

// Accept blocks from the turn's end until Close, so that its server goes on with the connections that it has.
func (t *Turn) Accept() (net.Conn, error) {
	t.accepting.Lock()
	if !t.ended.Load() {
		conn, err := t.socket.listener.Accept()
		if err == nil || !t.ended.Load() {
			t.accepting.Unlock()
			return conn, err
		}
	}
	t.accepting.Unlock()
	<-t.closed
	return nil, net.ErrClosed
}

// End stops accepting. Each further answer tells its client to connect again, which brings it to the next server.
func (t *Turn) End() {
	if t.ended.Swap(true) {
		return
	}
	_ = t.socket.listener.SetDeadline(time.Unix(1, 0)) // this wakes Accept, and fails only on a closed socket
	t.accepting.Lock()
	defer t.accepting.Unlock()
	_ = t.socket.listener.SetDeadline(time.Time{}) // as above
}

// Drain ends the turn, and waits until every request that reached this server is answered, or ctx ends.
func (t *Turn) Drain(ctx context.Context) {
	t.End()
	for {
		select {
		case <-time.After(5 * time.Millisecond): // first of all, for a connection that was just accepted
		case <-ctx.Done():
			return
		}
		if t.quiet() {
			return
		}
	}
}

func (t *Turn) quiet() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, idle := range t.idle {
		if idle == nil || idle.Elapsed() < settle {
			return false
		}
	}
	return true
}

// Close implements [net.Listener].
func (t *Turn) Close() error {
	t.End()
	t.close.Do(func() { close(t.closed) })
	return nil
}

// Addr implements [net.Listener].
func (t *Turn) Addr() net.Addr { return t.socket.Addr() }
