package hooks

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/fetch"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/web"
)

// edgeDrain is how long a stopping edge waits for the answers that it owes.
const edgeDrain = 2500 * time.Millisecond

func edgeCommand(config Config) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "edge",
		Short: "Accepts events into NATS JetStream, also while the main node is down",
		Long: `Accepts events into NATS JetStream, also while the main node is down. It has no database and no pages,
and learns the sources from the main node, which must have the same ONCEOVER_NATS_URL.`,
		Example: "  ONCEOVER_NATS_URL=nats://127.0.0.1:4222 onceover edge --http 0.0.0.0:8091",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if config.Relay.BrokerURL == "" {
				return errors.New("an edge needs ONCEOVER_NATS_URL, such as nats://127.0.0.1:4222")
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return serveEdge(ctx, address, config)
		},
	}
	command.Flags().StringVar(&address, "http", "127.0.0.1:8091", "the address to listen on")
	return command
}

func serveEdge(ctx context.Context, address string, config Config) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	edge := relay.NewEdge(config.Relay)
	metrics := monitor.NewMetrics()
	edge.Sources.Fetcher = fetch.New(fetch.Guarded(config.Forward.Allow, config.Forward.Proxy), &edge.Clock)
	var background worker.Group
	background.Go(edge.Run)
	defer background.Stop()

	routes := http.NewServeMux()
	routes.Handle("GET /healthz", monitor.Health(edge.Problem))
	routes.Handle("GET /metrics", metrics.Handler(config.MetricsToken))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This is an Onceover edge. It takes events at /webhook; the pages are on the main node.", http.StatusNotFound)
	})
	handler := &intake.Handler{Sources: &edge.Sources, Sink: edge, Memory: memory.New(int64(config.MaxBody)),
		Clock: &edge.Clock, Refusals: &edge.Refusals, PublicURL: config.PublicURL, Observe: metrics.Observe}
	server := &http.Server{Handler: web.StripPrefix(config.PublicURL, handler.Before(routes))}
	listener = limitConnections(server, listener)

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	slog.Info("started an edge", "listening", listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), edgeDrain)
	defer cancel()
	_ = server.Shutdown(draining) // a sender that gets no answer retries
	slog.Info("stopped")
	return nil
}
