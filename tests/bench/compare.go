package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"

	"onceover/tests/harness"
)

// The targets.
const (
	onceover     = "Onceover"
	stock        = "Stock records API, no sync"
	findThenSave = "Find, then save and sync"
	bare         = "Bare handler, stores nothing"
)

const signedSlug = "signed"

// load is one way to send.
type load struct {
	name, title        string
	connections        int
	duplicates, signed bool
}

var (
	usualLoad = load{name: "new", title: "New 1 KB events, 64 connections", connections: 64}
	loads     = []load{
		usualLoad,
		{name: "single", title: "New 1 KB events, one connection", connections: 1},
		{name: "duplicates", title: "Duplicates of a 1 KB event, 64 connections (only Onceover counts them; the stock API answers 400)", connections: 64, duplicates: true},
		{name: "signed", title: "New signed 10 KB events, 64 connections (the stock API and the bare handler check nothing)", connections: 64, signed: true},
	}
)

func (l load) request(target string) request {
	id, size := newID, 1000
	if l.duplicates {
		id = oneID
	}
	if l.signed {
		size = 10_000
	}
	switch {
	case target == stock:
		return request{path: "/api/collections/events/records", body: event(id, 0, size)}
	case l.signed:
		// GitHub signs the body and puts the id in a header, so one signature serves every event.
		body := event(oneID, 0, size)
		return request{path: "/webhook/" + signedSlug, body: body,
			header: []string{"X-GitHub-Event", "order", "X-GitHub-Delivery", id, "X-Hub-Signature-256", signature([]byte(body))}}
	}
	return request{path: "/webhook/default", body: event(id, 0, size)}
}

// server is a running target.
type server struct {
	*harness.Process
	target, dir string
}

func serverOf(in *harness.Inbox) server { return server{in.Process, onceover, in.Dir} }

// start gives a target a new process and an empty folder, so that no run inherits another's work.
func start(s *scope, target string) server {
	if target == onceover {
		in := harness.Start(s)
		in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":"github","secret":%q}`, signedSlug, secret))
		return serverOf(in)
	}
	self, err := os.Executable()
	s.must(err)
	dir := s.TempDir()
	return server{harness.Launch(s, exec.Command(self, "-serve", target, "-dir", dir)), target, dir}
}

func (v server) events(s *scope) int {
	return int(selectNumber(s, v.dir, `SELECT count(*) FROM events`))
}

// measure runs one load, and fails unless every answer was what the load means it to be.
func (b *bench) measure(s *scope, v server, l load) result {
	r := l.request(v.target)
	if l.duplicates {
		harness.Must(s, harness.Do(nil, http.MethodPost, "http://"+v.Addr+r.path, r.body, "Content-Type", "application/json")).Expect(http.StatusOK)
	}
	stored := func() int { return 0 }
	if v.target != bare {
		before := v.events(s)
		stored = func() int { return v.events(s) - before }
	}
	got := b.wrk(s, v.Addr, l.connections, r)
	s.Logf("%-10s %-28s %7s/s  p99 %s", l.name, v.target, count(got.rate), millis(got.p99))

	refusals, events := 0, got.answers
	if l.duplicates && v.target == stock {
		refusals = got.answers
	}
	if l.duplicates || v.target == bare {
		events = 0
	}
	// A request that was on its way when wrk stopped is stored too.
	if n := stored(); got.refused != refusals || n < events || n > events+l.connections || events == 0 && n > 0 {
		s.Fatalf("the run of %s is invalid: %d answers, %d of them not 2xx, and %d new events", v.target, got.answers, got.refused, n)
	}
	return got
}

// interleave measures each of n cases once a round, so that a slow minute hits all alike.
func (b *bench) interleave(s *scope, n int, measure func(s *scope, i int) result) []series {
	all := make([]series, n)
	for range b.rounds {
		for i := range all {
			s.within(func(s *scope) { all[i].add(measure(s, i)) })
		}
	}
	return all
}

func (b *bench) compare(s *scope) {
	targets := []string{onceover, stock, findThenSave, bare}
	for _, l := range loads {
		if b.only == "" || b.only == l.name {
			all := b.interleave(s, len(targets), func(s *scope, i int) result { return b.measure(s, start(s, targets[i]), l) })
			printSeries(l.title, targets, all, slices.Index(targets, stock))
		}
	}
}
