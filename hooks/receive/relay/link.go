package relay

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"onceover/hooks/platform/worker"
)

const (
	// checkEvery is how often a node looks at the broker, and tries again what failed.
	checkEvery = time.Second
	// askTimeout bounds one question to the broker.
	askTimeout = 3 * time.Second
	// closeGrace is how long a stopping node waits for a broker that hangs.
	closeGrace = time.Second
)

var errNotConnected = errors.New("not connected")

// link is a node's connection to the broker, made in the background and kept up.
type link struct {
	config Config
	name   string

	current  atomic.Pointer[jetstream.JetStream] // nil until the first connection
	failure  atomic.Pointer[error]               // why there is no connection; nil when there is one
	complain rate.Sometimes
}

func newLink(config Config, name string) *link {
	l := &link{config: config, name: name, complain: rate.Sometimes{Interval: time.Minute}}
	l.failure.Store(&errNotConnected)
	return l
}

// jetStream returns the connection, or why there is none. It never blocks.
func (l *link) jetStream() (jetstream.JetStream, error) {
	if err := l.failure.Load(); err != nil {
		return nil, *err
	}
	return *l.current.Load(), nil
}

// run stays connected until ctx ends. The client reconnects by itself; this loop
// covers the first connection and one that the broker has closed for good.
// connected is called with each new client.
func (l *link) run(ctx context.Context, connected func(*nats.Conn) error) {
	sockets, cut := worker.WithGrace(ctx, closeGrace)
	defer cut()
	for ctx.Err() == nil {
		if err := l.hold(ctx, dialer{sockets}, connected); err != nil && ctx.Err() == nil {
			l.lost(err)
		}
		worker.Sleep(ctx, checkEvery/2, nil)
	}
}

func (l *link) hold(ctx context.Context, d dialer, connected func(*nats.Conn) error) error {
	options, err := l.config.credentials()
	if err != nil {
		return err
	}
	closed := make(chan struct{})
	options.Name, options.CustomDialer, options.SkipHostLookup = l.name, d, true
	options.MaxReconnect = -1
	options.ReconnectWait = checkEvery / 2
	options.IgnoreAuthErrorAbort = true
	options.PingInterval = 2 * time.Second
	options.FlusherTimeout = 5 * time.Second
	options.ReconnectBufSize = -1 // nothing is sent after its sender has had a 503
	options.ClosedCB = func(*nats.Conn) { close(closed) }
	options.ReconnectedCB = func(*nats.Conn) { l.found() }
	options.ReconnectErrCB = func(_ *nats.Conn, err error) { l.lost(err) }
	options.DisconnectedErrCB = func(_ *nats.Conn, err error) { l.lost(err) }
	options.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) {
		l.complain.Do(func() { slog.Warn("the broker reports an error", "error", err) })
	}
	conn, err := options.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(askTimeout))
	if err != nil {
		return err
	}
	l.current.Store(&js)
	l.found()
	if err := connected(conn); err != nil {
		return err
	}
	select {
	case <-closed:
		return conn.LastError()
	case <-ctx.Done():
		return nil
	}
}

func (l *link) found() {
	if l.current.Load() != nil {
		l.failure.Store(nil)
	}
}

func (l *link) lost(err error) {
	if err == nil {
		err = errNotConnected
	}
	l.failure.Store(&err)
}

// dialer makes sockets that close when ctx ends, so no hung broker delays a stop.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: nats.DefaultTimeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &socket{conn, context.AfterFunc(d.ctx, func() { conn.Close() })}, nil
}

type socket struct {
	net.Conn
	release func() bool
}

func (s *socket) Close() error {
	s.release()
	return s.Conn.Close()
}

// together runs loops until all have returned.
func together(loops ...func()) {
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(loop)
	}
	running.Wait()
}

// changeLog logs a state when it changes, so that an outage is a few lines long.
type changeLog struct{ last *string }

func (c *changeLog) note(problem string, cause error) {
	state := problem
	if cause != nil {
		state += cause.Error()
	}
	switch {
	case c.last != nil && *c.last == state:
	case problem == "":
		slog.Info("the relay works")
	default:
		log := slog.With("problem", problem)
		if cause != nil {
			log = log.With("cause", cause)
		}
		log.Warn("the relay has a problem")
	}
	c.last = &state
}
