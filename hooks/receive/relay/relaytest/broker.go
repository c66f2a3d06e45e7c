// Package relaytest runs real NATS servers inside a test's process, on loopback.
// Only tests import it, so the server is not part of the binary.
package relaytest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"onceover/tests/harness"
)

// The relay's names in the broker.
const (
	Stream = "ONCEOVER"
	Bucket = "ONCEOVER_SOURCES"
)

// Broker is one server with JetStream. It keeps its ports and files across a restart.
type Broker struct {
	*server.Server

	t       testing.TB
	options *server.Options
}

// New returns a broker that has not started. Each function may change its options.
func New(t testing.TB, configure ...func(*server.Options)) *Broker {
	t.Helper()
	b := &Broker{t: t, options: &server.Options{Host: "127.0.0.1", Port: freePort(t),
		JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 64 << 30, NoSigs: true, NoLog: true}}
	for _, change := range configure {
		change(b.options)
	}
	t.Cleanup(b.Stop)
	return b
}

// Start returns a running broker.
func Start(t testing.TB, configure ...func(*server.Options)) *Broker {
	t.Helper()
	b := New(t, configure...)
	b.Resume()
	return b
}

// Resume starts a broker that is new or stopped.
func (b *Broker) Resume() {
	b.t.Helper()
	var err error
	if b.Server, err = server.NewServer(b.options.Clone()); err != nil {
		b.t.Fatal(err)
	}
	b.Start()
	if !b.ReadyForConnections(time.Minute) {
		b.t.Fatal("the broker did not start")
	}
}

// Stop shuts the broker down. A second call does nothing.
func (b *Broker) Stop() {
	if b.Server != nil {
		b.Shutdown()
		b.WaitForShutdown()
	}
}

// Addr returns the host and port for clients, also while the broker is stopped.
func (b *Broker) Addr() string { return fmt.Sprintf("127.0.0.1:%d", b.options.Port) }

// URL returns the broker's URL.
func (b *Broker) URL() string { return "nats://" + b.Addr() }

// Cluster is brokers that replicate to each other.
type Cluster []*Broker

// StartCluster returns brokers that have elected a leader.
func StartCluster(t testing.TB, size int, configure ...func(*server.Options)) Cluster {
	t.Helper()
	cluster, ports, routes := make(Cluster, size), make([]int, size), make([]string, size)
	for i := range cluster {
		ports[i] = freePort(t)
		routes[i] = fmt.Sprintf("nats://127.0.0.1:%d", ports[i])
	}
	for i := range cluster {
		cluster[i] = Start(t, append(configure, func(o *server.Options) {
			o.ServerName = fmt.Sprintf("broker%d", i)
			o.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: ports[i]}
			o.Routes = server.RoutesFromStr(strings.Join(routes, ","))
		})...)
	}
	cluster.await(t, "the brokers have a leader", func(b *Broker) bool { return len(b.JetStreamClusterPeers()) == size })
	return cluster
}

// StartAny starts one broker or a cluster, and returns its URL.
func StartAny(t testing.TB, size int, configure ...func(*server.Options)) (url string) {
	t.Helper()
	if size == 1 {
		return Start(t, configure...).URL()
	}
	return StartCluster(t, size, configure...).URL()
}

// URL lists every broker.
func (c Cluster) URL() string {
	urls := make([]string, len(c))
	for i, b := range c {
		urls[i] = b.URL()
	}
	return strings.Join(urls, ",")
}

// Leader returns the broker that leads the stream.
func (c Cluster) Leader(t testing.TB) *Broker {
	t.Helper()
	return c.await(t, "the stream has a leader", func(b *Broker) bool { return b.JetStreamIsStreamLeader("$G", Stream) })
}

func (c Cluster) await(t testing.TB, what string, is func(*Broker) bool) (found *Broker) {
	t.Helper()
	harness.Eventually(t, what, func() bool {
		for _, b := range c {
			if b.Running() && is(b) {
				found = b
			}
		}
		return found != nil
	})
	return found
}

// Client is a test's own view of the broker.
type Client struct {
	jetstream.JetStream

	t testing.TB
}

// Connect returns a client that is closed when the test ends.
func Connect(t testing.TB, url string) Client {
	t.Helper()
	conn, err := nats.Connect(url, nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.Timeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	return Client{js, t}
}

// Await waits until the stream exists and is as wanted, and returns it.
func (c Client) Await(what string, is func(*jetstream.StreamInfo) bool) (stream jetstream.Stream) {
	c.t.Helper()
	harness.Eventually(c.t, what, func() bool {
		ctx, cancel := context.WithTimeout(c.t.Context(), 2*time.Second)
		defer cancel()
		var err error
		stream, err = c.Stream(ctx, Stream)
		return err == nil && is(stream.CachedInfo())
	})
	return stream
}

// AwaitMessages waits until the stream holds exactly so many messages.
func (c Client) AwaitMessages(n uint64) jetstream.Stream {
	c.t.Helper()
	return c.Await(fmt.Sprintf("the stream holds %d messages", n), func(info *jetstream.StreamInfo) bool {
		return info.State.Msgs == n && (info.Cluster == nil || info.Cluster.Leader != "")
	})
}

var (
	firstPort  = rand.Int32N(20_000)
	portsTaken atomic.Int32
)

// freePort returns a port below those that the system hands out, so that nothing
// takes it while its broker is stopped.
func freePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 10_000 + int((firstPort+portsTaken.Add(1))%20_000)
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}
