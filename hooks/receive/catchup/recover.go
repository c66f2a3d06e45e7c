package catchup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/memory"
	"onceover/hooks/receive/intake"
	"onceover/hooks/store"
)

// redeliveries is how many of an event's tries ask the sender to deliver it. The rest fetch it.
const redeliveries = 2

// waits follow each try. After the last, the event is given up.
var waits = []time.Duration{30 * time.Second, 2 * time.Minute, time.Minute, 10 * time.Minute, time.Minute}

// try makes one attempt at a missing event. The try is counted before it is made, so an event that ends the process
// is given up like any other.
func (r *run) try(ctx context.Context, e store.Endpoint, m store.MissingEvent) error {
	before := m
	if m.Tries >= len(waits) {
		m.State, m.Reason = store.GivenUp, cmp.Or(m.Reason, "It did not come when it was asked for.")
		return r.Store.SaveMissing(r.source.ID, m)
	}
	m.Tries++
	m.Due = r.Store.Clock.Now().Add(waits[max(m.Tries, 1)-1])
	m.Way, m.Reason = store.ByRedelivery, ""
	if err := r.Store.SaveMissing(r.source.ID, m); err != nil {
		return err
	}

	var err error
	asks := m.Tries <= redeliveries && !e.Disabled && !r.mayOnlyRead
	if asks {
		if err = r.client.sender.redeliver(ctx, r.client, e, m.Ref); err == nil {
			return nil
		}
		r.mayOnlyRead = TroubleOf(err) == forbidden || TroubleOf(err) == KeyRefused
	}
	if !asks || r.mayOnlyRead || TroubleOf(err) == declined {
		err = r.fetch(ctx, e, before, &m)
	}

	switch TroubleOf(err) {
	case forbidden: // the other events keep their tries until the key is mended
		m.Reason, err = err.Error(), needed(err, r.client)
	case declined:
		m.Way, m.Reason = before.Way, err.Error()
		// A redelivery that was asked for earlier may still come, and then ends the entry.
		m.State, err = store.GivenUp, nil
	case Unreachable:
		m.Reason = err.Error()
		m.Due = r.Store.Clock.Now().Add(backoff.After(m.Tries))
	default:
		if err != nil { // it says nothing about this event
			m = before
		}
	}
	return cmp.Or(r.Store.SaveMissing(r.source.ID, m), err)
}

// fetch reads an event from the API and stores it. It never changes a body to fit another API version: the fields
// would still be the old ones. While the sender retries, its own copy is worth waiting for, since a fetched one
// would make that a duplicate.
func (r *run) fetch(ctx context.Context, e store.Endpoint, before store.MissingEvent, m *store.MissingEvent) error {
	c, now := r.client, r.Store.Clock.Now()
	got, err := c.sender.fetch(ctx, c, e, m.Ref, r.rows.take(m.Ref))
	if err != nil {
		return err
	}
	way, note := store.ByFetch, "This event had not arrived, so it was fetched from "+c.name+"’s API."
	if got.otherVersion != "" {
		versions := fmt.Sprintf("%s’s API has it only in version %s, while the webhook uses %s",
			c.name, payload.Line(got.otherVersion, 40), payload.Line(e.Version, 40))
		if now.Before(got.retriesUntil) {
			*m = before
			m.Due, m.Reason = got.retriesUntil, versions+". So it waits for "+c.name+"’s own retry."
			return nil
		}
		way, note = store.ByFetchOtherVersion, note+" "+versions+", so an app’s library may refuse it."
	}
	size := int64(len(got.body))
	if size > r.Store.Memory.MaxBody() {
		return &trouble{kind: declined, message: "Its body is larger than ONCEOVER_MAX_BODY allows."}
	}
	if size > memory.Large {
		defer memory.Release(ctx)
		if err := r.Store.Memory.Hold(ctx, size); err != nil {
			return err
		}
	}
	request := preset.Request{
		Method: http.MethodPost, URL: &url.URL{Path: r.source.Path()}, Header: got.header, Body: got.body, Now: now,
	}
	err = r.Committer.StoreFetched(r.source, request, m.EventID, note)
	if errors.Is(err, intake.ErrNotTheEvent) {
		return &trouble{kind: declined, message: "What " + c.name + "’s API gave for it is not that event."}
	}
	m.Way = way
	return err
}

// keptRows bounds, in bytes, what each source keeps of a list.
const keptRows = 4 << 20

// rows keeps the missing events that a list held in full, since a second call for each would use up the allowance.
type rows struct {
	byRef map[string][]byte
	size  int
}

func (r *rows) keep(events []listed) {
	for _, e := range events {
		if _, kept := r.byRef[e.ref]; kept || e.row == nil || r.size+len(e.row) > keptRows {
			continue
		}
		if r.byRef == nil {
			r.byRef = map[string][]byte{}
		}
		r.byRef[e.ref] = e.row
		r.size += len(e.row)
	}
}

func (r *rows) take(ref string) []byte {
	row := r.byRef[ref]
	delete(r.byRef, ref)
	r.size -= len(row)
	return row
}
