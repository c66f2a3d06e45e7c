package store

import (
	"cmp"
	"context"
	"net/url"
	"time"
)

// Destination is a row of the destinations collection, with its counts and the state of its circuit
// breaker. Its URL, secret and headers are all secrets: never log it.
type Destination struct {
	ID        string
	Name      string
	Slug      string
	URL       string
	Secret    string
	SourceID  string        // empty for every source that has a secret
	Types     []string      // empty for all
	Format    string        // the name of its kind
	Wait      time.Duration // the longest wait for the model's summary
	Paused    bool
	CreatedAt time.Time

	When, Body   string // jq: its filter, and what is sent in the standard message's place
	Headers      map[string]string
	MaxPerMinute int // 0 for no limit
	Concurrency  int // 0 for the format's own
	InOrder      bool
	Key          string        // jq, over the standard message
	Debounce     time.Duration // how long a key must be quiet
	Answers      bool          // the sender waits, and gets its answer

	Timeout        time.Duration // for one try; 0 for the server's own
	AcceptStatuses []int         // count as delivered, beside 2xx
	CA             string        // PEM certificates to trust

	Outbox             int64 // its row in outboxes, which keys its forwards and outlives it until they are cleared away
	BackfillsUpTo      int64 // the least UpTo of the backfills that have forwards left to add, or 0
	Routed             int64 // the router's cursor for it
	Ruled              int64 // events up to here may have been routed by other rules than today's
	FirstPending       int64 // the seq of the backlog's first event, or 0
	Pending, Failed    int64 // forwards that are stored
	Delivered, Expired int64 // since it was made; an expired one had failed, and then its event was pruned
	BackfillsLeft      int64 // events that its backfills have counted and not reached
	// MostFailures is the most failed tries that any one forward has had, among the 16 failing ones that were
	// tried longest ago.
	MostFailures  int
	OldestPending time.Time // when the oldest event in the backlog arrived; zero with none
	BreakerState
}

// BreakerState is the stored state of a destination's circuit breaker: what its recent answers add up to.
type BreakerState struct {
	Streak       int       // failures in a row that speak against the destination, not against one event
	FailingSince time.Time // the first failure since the last success; zero when there is none
	ResumeAt     time.Time // nothing is sent before this
	Gone         bool      // it was paused for answering 410
	TriedAt      time.Time
	DeliveredAt  time.Time
	LastAnswer   string // a sentence of ours, with nothing of the reply's body
	Redirect     int    // the last answer's status, if that was a redirect which may have followed the work
}

// ByKey reports whether each key's forwards go in order, and different keys side by side.
func (d Destination) ByKey() bool { return d.Key != "" && (d.InOrder || d.Debounce > 0) }

// OneByOne reports whether all of its forwards go in order.
func (d Destination) OneByOne() bool { return d.InOrder && d.Key == "" }

// Title is what people call the destination.
func (d Destination) Title() string { return cmp.Or(d.Name, d.Slug) }

// ShortURL is the URL without the parts that may be secret: all but its host.
func (d Destination) ShortURL() string {
	u, err := url.Parse(d.URL)
	if err != nil {
		return "…"
	}
	if u.Scheme == "mailto" {
		return u.Opaque
	}
	if u.RequestURI() == "/" {
		return u.Host
	}
	return u.Host + "/…"
}

const destinationsSQL = `
	SELECT d.id, d.name, d.url, d.secret, d.source, d.types, d.format, d.wait_seconds * 1000, d.paused, d.created_at,
		d.slug, d."when", d.body, d.headers, d.max_per_minute, d.concurrency, d.in_order,
		d.key, d.debounce_seconds * 1000, d.answers,
		(SELECT coalesce(min(up_to), 0) FROM backfills WHERE outbox = o.id AND cursor < up_to),
		d.timeout_seconds * 1000, d.accept_statuses, d.ca,
		(SELECT coalesce(min(seq), 0) FROM forwards INDEXED BY forwards_state WHERE outbox = o.id AND state = 'pending'),
		o.ruled, o.id, o.routed, o.pending, o.delivered, o.failed, o.expired,
		(SELECT coalesce(sum(max(total - seen, 0)), 0) FROM backfills WHERE outbox = o.id AND cursor < up_to),
		(SELECT created_at FROM events WHERE seq = (
			SELECT min(seq) FROM forwards INDEXED BY forwards_state WHERE outbox = o.id AND state = 'pending')),
		(SELECT coalesce(max(failures), 0) FROM (
			SELECT failures FROM forwards INDEXED BY forwards_failing
			WHERE outbox = o.id AND failures > 0 ORDER BY tried_at LIMIT 16)),
		o.streak, o.failing_since, o.resume_at, o.gone, o.tried_at, o.delivered_at, o.answer, o.redirect
	FROM destinations d CROSS JOIN outboxes o ON o.destination = d.id `

// Destinations returns every destination, oldest first.
func (s *Store) Destinations(ctx context.Context) ([]Destination, error) {
	return s.destinations(ctx, ``)
}

// While the cursors are close to the end, the log itself says which few sources to look at.
const behindSQL = `WHERE (d.source = '' OR ?2 - ?1 > 200 OR d.source IN (
		SELECT source FROM events INDEXED BY events_seq WHERE seq > ?1))
	AND o.routed < ?2 AND (d.source = '' OR EXISTS (
		SELECT 1 FROM events INDEXED BY events_source WHERE source = d.source AND seq > o.routed))`

// DestinationsBehind returns those whose sources have events that the router has yet to read for them. unrouted is
// from [Store.UnroutedRange].
func (s *Store) DestinationsBehind(ctx context.Context, unrouted Range) ([]Destination, error) {
	return s.destinations(ctx, behindSQL, unrouted.First-1, unrouted.Last)
}

func (s *Store) destinations(ctx context.Context, where string, args ...any) ([]Destination, error) {
	return all(ctx, s.reader, func(d *Destination) []any {
		return []any{
			&d.ID, &d.Name, &d.URL, &d.Secret, &d.SourceID, decoded[[]string]{&d.Types},
			&d.Format, span{&d.Wait}, &d.Paused, when{&d.CreatedAt},
			&d.Slug, &d.When, &d.Body, decoded[map[string]string]{&d.Headers}, &d.MaxPerMinute, &d.Concurrency, &d.InOrder,
			&d.Key, span{&d.Debounce}, &d.Answers, &d.BackfillsUpTo,
			span{&d.Timeout}, decoded[[]int]{&d.AcceptStatuses}, &d.CA,
			&d.FirstPending, &d.Ruled, &d.Outbox, &d.Routed, &d.Pending, &d.Delivered, &d.Failed, &d.Expired, &d.BackfillsLeft,
			when{&d.OldestPending}, &d.MostFailures,
			&d.Streak, when{&d.FailingSince}, when{&d.ResumeAt}, &d.Gone,
			when{&d.TriedAt}, when{&d.DeliveredAt}, &d.LastAnswer, &d.Redirect,
		}
	}, destinationsSQL+where+` ORDER BY o.id`, args...)
}

// OutboxOf returns the outbox of the destination with this slug. One that takes any source outside the scope
// is ErrNotFound.
func (s *Store) OutboxOf(ctx context.Context, slug string) (int64, error) {
	return one(ctx, s.reader, value[int64], `SELECT o.id FROM destinations d CROSS JOIN outboxes o ON o.destination = d.id
		WHERE d.slug = ? AND `+visible(ctx, "d.source"), slug)
}
