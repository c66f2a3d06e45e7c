package hooks

import (
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"onceover/hooks/platform/clock"
)

const (
	// mostConnections caps the open connections. That many take about 100 MB when all are uploading.
	mostConnections = 2048
	// mostGuests caps the open requests of those who have not signed in. Each may hold a compressor of 1 MB.
	mostGuests = 64

	// When every place is taken, a connection keeps its own for so long without a request, and with one.
	silentGrace  = 2 * time.Second
	requestGrace = 10 * time.Second
)

// connectionLimit leaves half of the process's descriptors to the database and the destinations.
func connectionLimit() int { return int(min(mostConnections, descriptorLimit()/2)) }

// limitConnections sets a server's timeouts, and returns its listener with a cap on
// connections. At the cap, a new one waits until one has closed or been made to.
func limitConnections(server *http.Server, listener net.Listener) net.Listener {
	server.ReadHeaderTimeout = 15 * time.Second
	server.IdleTimeout = 2 * time.Minute
	server.ReadTimeout = 5 * time.Minute
	server.WriteTimeout = 5 * time.Minute
	server.MaxHeaderBytes = 16 << 10 // every connection may hold this much before anything is known of it

	all := &connections{server: server, most: connectionLimit(), open: map[net.Conn]connection{}}
	server.ConnState = all.track
	return netutil.LimitListener(listener, all.most)
}

// connections keeps a place free for the next sender. Nobody can be told from a sender before their request has
// been read, so it goes by time: a sender's request comes at once, and is over in a moment.
type connections struct {
	server *http.Server
	most   int

	mu       sync.Mutex
	open     map[net.Conn]connection
	crowded  bool // keep-alives are off
	retrying bool // a timer will call makeRoom again
}

type connection struct {
	hasRequest bool
	inState    clock.Stopwatch
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if state == http.StateClosed || state == http.StateHijacked {
		delete(c.open, conn)
	} else {
		c.open[conn] = connection{state == http.StateActive, clock.Start()}
	}
	// Near the cap, each connection gets one request, so that busy clients cannot keep their places for good.
	crowded := len(c.open) >= c.most-1 || c.crowded && len(c.open) > c.most/2
	if crowded != c.crowded {
		c.crowded = crowded
		c.server.SetKeepAlivesEnabled(!crowded)
	}
	if state == http.StateNew {
		c.makeRoom()
	}
}

// makeRoom closes a connection if every place is taken. If none has outstayed its grace, it tries again soon.
func (c *connections) makeRoom() {
	if len(c.open) < c.most {
		return
	}
	if conn := c.overdue(); conn != nil {
		delete(c.open, conn)
		if encrypted, ok := conn.(*tls.Conn); ok { // whose own Close would wait to say goodbye
			conn = encrypted.NetConn()
		}
		_ = conn.Close()
		return
	}
	if !c.retrying {
		c.retrying = true
		time.AfterFunc(100*time.Millisecond, c.retry)
	}
}

func (c *connections) retry() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retrying = false
	c.makeRoom()
}

// overdue returns the connection to close, or nil: the one that has been silent for longest or, if requests
// hold most of the places, the one with the oldest request. So a crowd of silent ones costs no slow upload its place.
func (c *connections) overdue() net.Conn {
	var silent, requests longest
	for conn, state := range c.open {
		if state.hasRequest {
			requests.add(conn, state.inState.Elapsed())
		} else {
			silent.add(conn, state.inState.Elapsed())
		}
	}
	switch {
	case silent.elapsed >= silentGrace:
		return silent.conn
	case requests.elapsed >= requestGrace && requests.count > silent.count:
		return requests.conn
	}
	return nil
}

// longest counts connections, and remembers the one that has been in its state for longest.
type longest struct {
	count   int
	conn    net.Conn
	elapsed time.Duration
}

func (l *longest) add(conn net.Conn, elapsed time.Duration) {
	l.count++
	if elapsed > l.elapsed {
		l.conn = conn
		l.elapsed = elapsed
	}
}
