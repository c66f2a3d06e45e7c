package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"onceover/tests/harness"
)

// storageRow is one measurement that -rows can choose.
type storageRow struct {
	name string
	run  func(*bench, *scope) []line
}

var storageRows = []storageRow{
	{"orders", (*bench).ordersRow},
	{"prune", func(b *bench, s *scope) []line { return b.pruneRow(s, 0) }},
	{"prune-busy", func(b *bench, s *scope) []line { return b.pruneRow(s, busyRate) }},
	{"batch", (*bench).batchRow},
	{"intake", (*bench).intakeRow},
	{"many", (*bench).manyRow},
	{"flood", (*bench).floodRow},
	{"memory", (*bench).memoryRow},
}

// figure is one number from one run.
type figure struct {
	title string
	value float64
}

// line is a figure's median for each binary.
type line struct {
	title  string
	values []float64
}

// storage compares the current binary with the last release's.
func (b *bench) storage(s *scope) {
	var lines []line
	// A row that fails must not take the finished ones with it.
	defer func() { b.printLines(lines) }()
	for _, row := range storageRows {
		if len(b.rows) == 0 || slices.Contains(b.rows, row.name) {
			s.within(func(s *scope) { lines = append(lines, row.run(b, s)...) })
		}
	}
}

// binaries returns the current binary, then the last release's if there is one.
func (b *bench) binaries() []binary {
	if b.last.path == "" {
		return []binary{b.current}
	}
	return []binary{b.current, b.last}
}

// sideBySide measures each binary once a round, so that a slow minute hits both alike.
func (b *bench) sideBySide(s *scope, measure func(*scope, binary) []figure) (lines []line) {
	runs := make([][][]figure, len(b.binaries())) // by binary, then round
	for range b.rounds {
		for i, program := range b.binaries() {
			s.within(func(s *scope) {
				figures := measure(s, program)
				for _, f := range figures {
					s.Logf("%-10s %9s  %s", program.name, number(f.value), f.title)
				}
				runs[i] = append(runs[i], figures)
			})
		}
	}
	for n, f := range runs[0][0] {
		l := line{title: f.title}
		for _, rounds := range runs {
			var values []float64
			for _, figures := range rounds {
				values = append(values, figures[n].value)
			}
			l.values = append(l.values, median(values))
		}
		lines = append(lines, l)
	}
	return lines
}

func (b *bench) printLines(lines []line) {
	if b.last.path == "" {
		printHead("Storage", "", b.current.name)
		for _, l := range lines {
			printRow(l.title, number(l.values[0]))
		}
		return
	}
	printHead("Storage against the last release", "", b.current.name, b.last.name, "Ratio")
	for _, l := range lines {
		printRow(l.title, number(l.values[0]), number(l.values[1]), ratio(l.values[0], l.values[1]))
	}
}

func number(value float64) string {
	if value >= 100 {
		return count(value)
	}
	return fmt.Sprintf("%.2f", value)
}

// batchRow times the answer to one batch of small events, where the work per destination shows most.
func (b *bench) batchRow(s *scope) []line {
	const destinations = 50
	items := make([]string, b.batch)
	for n := range items {
		items[n] = event(newDice(n).uuid(), n, 0)
	}
	body := "[" + strings.Join(items, ",") + "]"
	answer := func(s *scope, program binary, destinations int) (took float64) {
		s.within(func(s *scope) {
			app := startReceiver(s)
			in := program.start(s, s.TempDir(), allowLoopback)
			for n := range destinations {
				addDestination(in, fmt.Sprint(app.url, "/", n), "default")
			}
			started := time.Now()
			in.Send("/webhook", body, "Content-Type", "application/json").Expect(http.StatusOK)
			took = time.Since(started).Seconds()
			in.ExpectInt(b.batch, eventsStored)
			harness.Eventually(s, "forwarding starts", func() bool { return destinations == 0 || app.received() > 0 })
		})
		return took
	}
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		none, many := answer(s, program, 0), answer(s, program, destinations)
		return []figure{
			{fmt.Sprintf("The answer to a batch of %s with %d destinations, against none", count(b.batch), destinations), many / none},
			{"… with none, ms", none * 1000},
			{fmt.Sprintf("… with %d, ms", destinations), many * 1000},
		}
	})
}

// intakeRow gives the stock API a turn after the binaries in each round.
func (b *bench) intakeRow(s *scope) []line {
	programs := b.binaries()
	all := b.interleave(s, len(programs)+1, func(s *scope, i int) result {
		if i == len(programs) {
			return b.measure(s, start(s, stock), usualLoad)
		}
		in := programs[i].start(s, s.TempDir())
		return b.measure(s, server{in.Process, programs[i].name, in.Dir}, usualLoad)
	})
	stockRate := median(all[len(programs)].rates)
	lines := []line{{title: "Intake of 1 KB events, a second"}, {title: "… against the stock API's " + count(stockRate)}, {title: "… 99th percentile, ms"}}
	for _, runs := range all[:len(programs)] {
		for i, value := range []float64{median(runs.rates), median(runs.rates) / stockRate, median(runs.p99s).Seconds() * 1000} {
			lines[i].values = append(lines[i].values, value)
		}
	}
	return lines
}
