package monitor

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/store"
)

const scrapeTimeout = 5 * time.Second

// Collector returns the main node's metrics, read at each scrape. Labels hold only what an admin chose.
func (s *Service) Collector() prometheus.Collector { return collector{s} }

type collector struct{ *Service }

// Describe sends nothing, since the metrics vary with the sources and destinations.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	out := samples{to: to, now: c.deps.Store.Clock.Now()}
	out.gauge("storage_fault", "1 while events cannot be stored.", oneIf(c.Problem() != ""))
	out.gauge("database_damaged", "1 once corruption has been found.", oneIf(c.deps.Store.Damage() != nil))
	if c.deps.Replica != nil {
		out.replica(c.deps.Replica.Status())
	}
	out.gauge("alerts_open", "Alerts that have started and not ended.", float64(len(c.alerts.status().Open)))
	out.gauge("last_backup_timestamp_seconds", "When the last good backup began; 0 with none.",
		timestamp(c.deps.Backups.Last().At))

	if backups := c.deps.Backups.Status(ctx); !backups.Unlisted {
		out.gauge("backups", "Backups that are in the data folder, or on S3.", float64(len(backups.Archives)))
	}

	r, readErr := c.deps.read(ctx)
	size, sizeErr := c.deps.Store.Size(ctx)
	if err := errors.Join(readErr, sizeErr); err != nil {
		slog.Error("could not read the metrics", "error", err)
		return
	}
	health, _ := c.deps.Jobs.Health(ctx) // without a lag, the rest still holds
	out.jobs(health, r.deadLetters)
	out.gauge("disk_free_bytes", "Free space on the data folder's disk.", float64(r.disk.Free))
	out.gauge("disk_size_bytes", "Size of the data folder's disk.", float64(r.disk.Total))
	out.gauge("database_bytes", "Size of the database file.", float64(size.File))
	for _, source := range r.sources {
		out.with(prometheus.Labels{"source": source.Slug}).source(r.totals.Of(source.ID))
	}
	out.summaries(r.model, r.totals.Sum().Failed)
	for _, d := range r.destinations {
		out.with(prometheus.Labels{"destination": d.ID, "slug": d.Slug, "name": d.Name}).destination(d)
	}
	checked, _ := catchup.Statuses(ctx, c.deps.Store, c.deps.Sources.All(), "") // without them, the rest still holds
	for _, status := range checked {
		out.with(prometheus.Labels{"source": status.Source.Slug}).catchUp(status)
	}
	if c.deps.Relay != nil {
		stream := c.deps.Relay.Status()
		out.gauge("relay_connected", "1 while the stream answers.", oneIf(stream.Connected))
		out.gauge("relay_waiting", "Requests that edges accepted and that are not stored yet.", float64(stream.Waiting))
		out.gauge("relay_set_aside", "Messages from edges that could not be stored.", float64(r.relayDeadLetters))
	}
}

// samples writes metrics that share their labels.
type samples struct {
	to     chan<- prometheus.Metric
	labels prometheus.Labels
	now    time.Time
}

func (s samples) source(t store.Totals) {
	s.counter("refusals_total", "Refused requests. The empty source is every unknown URL.", t.Refusals)
	if t.SourceID == "" {
		return
	}
	s.counter("events_total", "Events stored, deleted ones included.", t.Events+t.DeletedEvents)
	s.counter("duplicates_total", "Deliveries after an event's first, replays included.", t.Duplicates+t.DeletedDuplicates)
	s.gauge("last_delivery_timestamp_seconds", "When the sender was last accepted; 0 for never.",
		timestamp(t.LastDelivery))
}

func (s samples) summaries(status summary.Status, failed int64) {
	s.gauge("summaries_pending", "Events that wait for the model.", float64(status.Backlog))
	s.gauge("summaries_failed", "Events that the model could not summarise.", float64(failed))
	s.gauge("summary_wait_seconds", "How long the longest-waiting event has waited for the model.",
		s.age(status.OldestWaiting))
	for _, state := range []model.State{model.Off, model.Ready, model.Waiting, model.Down, model.Halted} {
		labelled := s.with(prometheus.Labels{"state": string(state)})
		labelled.gauge("model_state", "1 for the model's state.", oneIf(state == status.State))
	}
}

func (s samples) destination(d forward.Destination) {
	s.counter("forwards_delivered_total", "Forwards that the destination took.", d.Delivered)
	s.gauge("forwards_pending", "Forwards that wait for a try.", float64(d.Pending))
	s.gauge("forwards_failed", "Forwards that ran out of tries.", float64(d.Failed))
	s.gauge("forward_wait_seconds", "Age of the oldest event that waits for the destination.",
		s.age(d.OldestPending))
	s.gauge("destination_failing", "1 when the last try failed.",
		oneIf(d.Health == forward.Failing || d.Health == forward.Disabled))
	s.counter("forward_tries_failed_total", "Requests that failed since the start.", d.Tries.Failed)
	buckets := map[float64]uint64{}
	for i, bound := range forward.DelayBounds {
		buckets[bound] = d.Tries.Within[i]
	}
	delay := s.describe("forward_delay_seconds", "Time from an event's arrival to its delivery, resends left out.")
	s.send(prometheus.NewConstHistogram(delay, d.Tries.Delivered, d.Tries.Seconds, buckets))
}

func (s samples) with(labels prometheus.Labels) samples { return samples{s.to, labels, s.now} }

func (s samples) gauge(name, help string, value float64) {
	s.add(prometheus.GaugeValue, name, help, value)
}

func (s samples) counter(name, help string, value int64) {
	s.add(prometheus.CounterValue, name, help, float64(value))
}

func (s samples) add(kind prometheus.ValueType, name, help string, value float64) {
	s.send(prometheus.NewConstMetric(s.describe(name, help), kind, value))
}

func (s samples) describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("onceover_"+name, help, nil, s.labels)
}

// send drops a metric whose label is not UTF-8, which must not cost the others.
func (s samples) send(metric prometheus.Metric, err error) {
	if err == nil {
		s.to <- metric
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func timestamp(t time.Time) float64 { return float64(max(0, t.Unix())) }

// age is 0 for the zero time.
func (s samples) age(t time.Time) float64 { return oneIf(!t.IsZero()) * max(0, s.now.Sub(t).Seconds()) }
