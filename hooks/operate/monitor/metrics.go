// Package monitor tells the operator how the inbox is doing: the health check,
// metrics, the status page's facts, and alerts.
package monitor

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is one node's registry. It needs no database, so an edge has one too.
type Metrics struct {
	registry *prometheus.Registry
	answers  *prometheus.CounterVec
	accepted prometheus.Counter // answers with status 200, which skip the label lookup
	latency  prometheus.Histogram
}

// NewMetrics returns a registry with the answers to senders and the process's own figures.
func NewMetrics() *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		answers: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "onceover_answers_total", Help: "Answers to senders since the start, by HTTP status.",
		}, []string{"status"}),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "onceover_answer_seconds", Help: "Time from a request's headers to its answer.",
			// 3, 5 and 10 s are the timeouts of Slack, Shopify and GitHub.
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 3, 5, 10},
		}),
	}
	m.accepted = m.answers.WithLabelValues("200")
	process := collectors.NewProcessCollector(collectors.ProcessCollectorOpts{Namespace: "onceover"})
	m.Register(m.answers, m.latency, process, collectors.NewGoCollector())
	return m
}

// Register adds collectors. Their names begin with onceover_, and no label holds a sender's text.
func (m *Metrics) Register(more ...prometheus.Collector) { m.registry.MustRegister(more...) }

// Observe counts one answer. It fits intake.Handler.Observe.
func (m *Metrics) Observe(status int, took time.Duration) {
	if status == http.StatusOK {
		m.accepted.Inc()
	} else {
		m.answers.WithLabelValues(strconv.Itoa(status)).Inc()
	}
	m.latency.Observe(took.Seconds())
}

// Handler serves the metrics to whoever has the bearer token. With no token it answers 404.
func (m *Metrics) Handler(token string) http.Handler {
	if token == "" {
		return http.NotFoundHandler()
	}
	want := sha256.Sum256([]byte(token)) // equal lengths keep the comparison's time constant
	// A database that cannot be read must not hide the figures that say so.
	metrics := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(given)))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Send the value of ONCEOVER_METRICS_TOKEN as a bearer token.", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}
