package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"onceover/tests/harness"
)

// manyRow measures what 400 sources and destinations cost, to set up and for each event.
func (b *bench) manyRow(s *scope) []line {
	const many = 400
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		_, withOne := costOfSources(s, program, 1)
		applied, withMany := costOfSources(s, program, many)
		return []figure{
			{fmt.Sprintf("Processor time for an event at 20 a second, with %d sources and destinations against one", many), withMany / withOne},
			{"… with one, ms", withOne},
			{fmt.Sprintf("… with %d, ms", many), withMany},
			{fmt.Sprintf("apply of %d sources, %[1]d destinations and %d wordings, s", many, 2*many), applied.Seconds()},
		}
	})
}

// costOfSources gives each source a destination and two wordings, and sends to the sources in turn.
func costOfSources(outer *scope, program binary, n int) (applied time.Duration, millisEach float64) {
	const rate, events, token = 20, 200, "many"
	outer.within(func(s *scope) {
		app, in := startReceiver(s), program.start(s, s.TempDir(), allowLoopback)
		var sources, destinations, wordings strings.Builder
		for i := range n {
			fmt.Fprintf(&sources, "- {slug: s%d, preset: generic, secret: %s}\n", i, token)
			fmt.Fprintf(&destinations, "- {slug: d%d, source: s%[1]d, url: '%s/%[1]d', secret: %[3]s}\n", i, app.url, token)
			fmt.Fprintf(&wordings, "- {source: s%d, type: a, template: 'A {x}'}\n- {source: s%[1]d, type: b, template: 'B {x}'}\n", i)
		}
		file := filepath.Join(s.TempDir(), "onceover.yaml")
		s.must(os.WriteFile(file, fmt.Appendf(nil, "sources:\n%sdestinations:\n%swordings:\n%s", &sources, &destinations, &wordings), 0o600))
		apply := harness.Command([]string{"ONCEOVER_TOKEN=" + in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)}, "apply", in.URL(), file)
		apply.Path = program.path
		started := time.Now()
		if output, err := apply.CombinedOutput(); err != nil {
			s.Fatalf("%v: %s", err, output)
		}
		applied = time.Since(started)
		await(s, "the wordings are in force", func() bool { return !in.Admin().Page("/summaries").Has("Rewording stored events") })

		requests := make([]request, events)
		for i := range requests {
			requests[i] = request{path: fmt.Sprintf("/webhook/s%d?token=%s", i%n, token), body: event(newDice(i).uuid(), i, 1000)}
		}
		before := processorTime(s, in)
		stop := sendSteadily(s, in, requests, rate)
		time.Sleep(events * time.Second / rate)
		sent := len(stop())
		harness.Eventually(s, "all are forwarded", func() bool { return app.received() == sent })
		millisEach = (processorTime(s, in) - before).Seconds() * 1000 / float64(sent)
	})
	return applied, millisEach
}

// processorTime works on Linux only.
func processorTime(s *scope, in *harness.Inbox) (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", in.PID()))
	s.must(err)
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread) // one that has ended counts as 0
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

// floodRow follows one quiet source's events to its destination, while wrk floods a source that has its own.
func (b *bench) floodRow(s *scope) []line {
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		in, app := program.start(s, s.TempDir(), allowLoopback), startReceiver(s)
		in.Create("sources", `{"slug":"quiet","preset":"generic"}`)
		addDestination(in, app.url, "quiet")
		addDestination(in, startReceiver(s).url, "default")

		flooding, done := *b, make(chan result, 1)
		flooding.seconds = int(b.minute.Seconds())
		go func() {
			defer close(done)
			done <- flooding.wrk(s, in.Addr, 64, request{path: "/webhook", body: event(newID, 0, 1000)})
		}()
		var lags []float64
		for n := 1; ; n++ {
			select {
			case flood := <-done:
				return []figure{{"A healthy destination's longest lag while another source floods, s", slices.Max(lags)},
					{"… its median, s", median(lags)}, {"… the flood's answers a second", flood.rate}}
			case <-time.After(time.Second):
			}
			in.Send("/webhook/quiet", event(newDice(n).uuid(), n, 1000)).Expect(http.StatusOK)
			answered := time.Now()
			await(s, "it is forwarded", func() bool { return app.received() == n })
			lags = append(lags, max(0, app.latest().Sub(answered)).Seconds())
		}
	})
}

// memoryRow measures what the process gives back after a burst.
func (b *bench) memoryRow(s *scope) []line {
	orders := signedOrders(s, 0, b.orders)
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		in, _ := takeOrders(s, program, s.TempDir(), startReceiver(s), orders)
		justAfter, _ := residentMB(s, in)
		time.Sleep(b.minute)
		later, own := residentMB(s, in)
		return []figure{{fmt.Sprintf("Memory a minute after a burst of %s, MB", count(b.orders)), later},
			{"… without the program's own file, MB", own}, {"… just after it, MB", justAfter}}
	})
}

// residentMB works on Linux only. The system can drop the pages that are not anonymous, and read them again.
func residentMB(s *scope, in *harness.Inbox) (all, anonymous float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", in.PID()))
	s.must(err)
	for name, value := range map[string]*float64{"VmRSS:": &all, "RssAnon:": &anonymous} {
		_, rest, _ := strings.Cut(string(status), name)
		_, err := fmt.Sscan(rest, value)
		s.must(err)
		*value *= 1024 / 1e6
	}
	return all, anonymous
}
