package hooks

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/replica"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/socket"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/fetch"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/web"
)

// startPatience is how long a request that only the inbox can answer waits for one that is starting.
const startPatience = 8 * time.Second

// standby answers until the inbox is open. Like an edge, it verifies senders' requests and queues them.
type standby struct {
	host       *host
	sources    source.Set
	server     *http.Server
	turn       *socket.Turn
	background worker.Group

	open  chan struct{} // closed once inbox is set
	inbox http.Handler
}

func startStandby(h *host) *standby {
	s := &standby{host: h, turn: h.socket.Turn(), open: make(chan struct{})}
	now := &clock.Clock{}
	s.sources.Fetcher = fetch.New(fetch.Guarded(h.config.Forward.Allow, h.config.Forward.Proxy), now)
	queue := relay.NewQueue(h.bucket, &s.sources)
	s.background.Go(queue.FollowSources(h.signalled))

	routes := http.NewServeMux()
	routes.Handle("GET /healthz", monitor.Health(s.problem))
	routes.Handle("/", web.NotOpen(h.config.PublicURL, s.state))
	handler := &intake.Handler{Sources: &s.sources, Sink: queue, Memory: memory.New(int64(h.config.MaxBody)),
		Clock: now, Refusals: &h.refusals, PublicURL: h.config.PublicURL}
	s.server = &http.Server{Handler: web.StripPrefix(h.config.PublicURL, s.untilOpen(handler, routes))}
	listener := limitConnections(s.server, s.turn)
	s.turn.Watch(s.server)
	go s.server.Serve(listener) //nolint:errcheck // it ends when stop closes the server
	slog.Info("answering senders while the inbox is not open", "listening", h.socket.Addr().String())
	return s
}

func (s *standby) untilOpen(senders *intake.Handler, rest http.Handler) http.Handler {
	own := senders.Before(rest)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var patience time.Duration
		if status := s.host.replica.Status(); status.Phase != replica.StandingBy && status.Failure == nil &&
			!senders.Knows(r.URL.Path) && r.URL.Path != "/healthz" {
			patience = startPatience
		}
		select {
		case <-s.open:
		case <-time.After(patience):
		case <-s.host.signalled.Done():
		}
		select {
		case <-s.open:
			s.inbox.ServeHTTP(w, r)
		default:
			own.ServeHTTP(w, r)
		}
	})
}

// problem is for anyone, so it names no host.
func (s *standby) problem() string {
	switch {
	case s.host.replica.Status().Failure != nil:
		return "Events cannot be stored: the replica's bucket does not answer."
	case !s.sources.Loaded():
		return "The inbox is starting."
	}
	return ""
}

func (s *standby) state() web.Waiting {
	return web.Waiting{StandingBy: s.host.replica.Status().Phase == replica.StandingBy, Problem: s.problem()}
}

// handOver leaves the socket to the inbox, which also answers on the connections that are open here.
func (s *standby) handOver(inbox http.Handler) {
	s.inbox = inbox
	close(s.open)
	s.turn.End()
	s.background.Stop()
}

func (s *standby) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	s.turn.End()
	s.host.socket.Close()
	s.turn.Drain(ctx)
	_ = s.server.Close() // its listener has none to report
	s.background.Stop()
}
