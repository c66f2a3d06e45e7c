package hooks

import (
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

// mostConnections caps the open connections. That many take about 100 MB when all are uploading.
const mostConnections = 2048

// connectionLimit leaves half of the process's descriptors to the database and the destinations.
func connectionLimit() int { return int(min(mostConnections, descriptorLimit()/2)) }

// limitConnections sets a server's timeouts, and returns its listener with a cap on
// connections. Past it, a connection waits to be accepted.
func limitConnections(server *http.Server, listener net.Listener) net.Listener {
	server.ReadHeaderTimeout = 15 * time.Second
	server.IdleTimeout = 2 * time.Minute
	server.ReadTimeout = 5 * time.Minute
	server.WriteTimeout = 5 * time.Minute
	server.MaxHeaderBytes = 64 << 10

	most := connectionLimit()
	var mu sync.Mutex
	open, crowded := 0, false
	// Near the cap, idle connections are closed, or they could keep a sender out for minutes.
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateActive || state == http.StateIdle {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if state == http.StateNew {
			open++
		} else {
			open--
		}
		if open >= most-1 || crowded && open <= most/2 {
			crowded = open > most/2
			server.SetKeepAlivesEnabled(!crowded)
		}
	}
	return netutil.LimitListener(listener, most)
}
