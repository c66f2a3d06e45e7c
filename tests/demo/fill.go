package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/pocketbase/pocketbase/core"
	_ "github.com/pocketbase/pocketbase/migrations"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/insight/summary"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
	_ "onceover/pb_migrations"
	"onceover/tests/senders"
)

// fill gives a new data folder its past. Every request goes over HTTP through
// the inbox's own intake; only the clock is set back.
func fill(dir string, shop *shop, destinationURL string) (err error) {
	app := core.NewBaseApp(core.BaseAppConfig{DataDir: dir, DBConnect: sqlite.Connect})
	if err := app.Bootstrap(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.ClearBootstrap()) }()
	if err := app.RunAllMigrations(); err != nil {
		return err
	}
	if err := addRecords(app, destinationURL); err != nil {
		return err
	}

	sink := &pastSink{store: store.New(app)}
	handler := &intake.Handler{Memory: memory.New(intake.MaxBody), Clock: &sink.store.Clock, Sources: &source.Set{}, Sink: sink, Refusals: &intake.Refusals{}}
	sources, err := sink.store.Sources(context.Background())
	if err := errors.Join(err, handler.Sources.Replace(sources)); err != nil {
		return err
	}
	server := httptest.NewServer(handler.Before(http.NotFoundHandler()))
	defer server.Close()

	now := time.Now()
	downFrom, downTo := now.Add(-6*time.Hour), now.Add(-6*time.Hour+12*time.Minute)
	senders.GitHubPush(1, "Signed with the wrong secret", now).Send(server.URL, "wrong")
	for _, send := range shop.day(now, downFrom, downTo) {
		sink.next = send
		if reply := send.Send(server.URL, senders.Secret); reply.Status != http.StatusOK {
			return fmt.Errorf("intake answered %d %s: %w", reply.Status, reply.Body, reply.Err)
		}
	}
	return errors.Join(handler.Refusals.Flush(sink.saveRefusals), sink.wasUp(now.Add(-24*time.Hour), downFrom), sink.wasUp(downTo, time.Now()))
}

func addRecords(app core.App, destinationURL string) error {
	add := func(collection string, fields ...string) error {
		c, err := app.FindCollectionByNameOrId(collection)
		if err != nil {
			return err
		}
		record := core.NewRecord(c)
		for i := 0; i < len(fields); i += 2 {
			record.Set(fields[i], fields[i+1])
		}
		return app.Save(record)
	}
	var errs []error
	for _, name := range []string{"stripe", "shopify", "github"} {
		kind, _ := preset.Find(name)
		errs = append(errs, add("sources", "slug", name, "preset", name, "name", kind.Title, "secret", senders.Secret))
	}
	const classes = "cookeryclasses1"
	errs = append(errs, add("sources", "id", classes, "slug", "generic", "preset", "generic", "name", "Cookery classes", "secret", senders.Secret,
		"options", `{"reference_keys":["booking.code"]}`),
		add("expectations", "slug", "paid", "name", "Paid within an hour", "types", `["orders/create"]`, "then_types", `["charge.succeeded"]`, "within_minutes", "60"),
		summary.Propose(app)(store.Wording{SourceID: classes, Type: "booking.confirmed", Template: proposedWording, By: "the demo’s script"}))
	// An expectation covers only the events that arrive after it.
	_, err := app.DB().NewQuery(`UPDATE expectations SET created_at = strftime('%Y-%m-%d %H:%M:%fZ', 'now', '-1 day')`).Execute()
	return errors.Join(append(errs, err, add("destinations", "slug", "back-office", "name", "The shop’s back office",
		"url", destinationURL, "secret", rand.Text(), "format", kind.Standard.Name))...)
}

// pastSink stores each arrival at the time that the script gives it.
type pastSink struct {
	store *store.Store
	next  send
}

func (p *pastSink) Accept(_ context.Context, arrival *inbound.Arrival) store.Receipt {
	arrival.ReceivedAt = p.next.at
	receipts, _ := p.store.Accept([]*store.Packed{store.Pack(arrival)}, false)
	receipt := receipts[0]
	if receipt.Err == nil && p.next.hangUp {
		receipt.Err = p.store.NoteLateAnswers([]store.LateAnswer{{Deliveries: receipt.Deliveries, ReceivedAt: p.next.at, HungUp: true}})
	}
	return receipt
}

func (p *pastSink) saveRefusals(list []store.Refused) error {
	list[0].Latest[0].At = p.next.at.Add(-5 * time.Hour)
	return p.store.SaveRefusals(list)
}

func (p *pastSink) wasUp(from, to time.Time) error {
	id, err := p.store.StartUptime(from)
	if err != nil {
		return err
	}
	return p.store.ExtendUptime(id, to, store.EndedByStop)
}
