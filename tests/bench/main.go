// Bench measures the binary named by ONCEOVER_TEST_BINARY, on loopback:
//
//	go run ./tests/bench [flags] [compare] [stalled] [scale] [large] [storage] [forwards] [apps] [stream] [stories] [attention] [money] [small] [upgrade] [replica]
//
// With no section named, it runs them all. Tables go to standard output, as
// Markdown, and single runs to standard error.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// bench holds the flags.
type bench struct {
	dir             string
	seconds, rounds int
	only            string
	sizes           []int
	uploads         int
	minute          time.Duration

	current, last                            binary
	rows                                     []string
	orders, batch, pruneSeconds, upgradeSize int
}

type section struct {
	name string
	run  func(*bench, *scope)
}

var sections = []section{
	{"compare", (*bench).compare}, {"stalled", (*bench).stalled}, {"scale", (*bench).scale}, {"large", (*bench).large},
	{"storage", (*bench).storage}, {"forwards", (*bench).forwards}, {"apps", (*bench).apps}, {"stream", (*bench).stream}, {"stories", (*bench).stories},
	{"attention", (*bench).attention}, {"money", (*bench).money}, {"small", (*bench).smallHost}, {"upgrade", (*bench).upgrade}, {"replica", (*bench).replica},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{sizes: []int{100_000, 1_000_000}, current: binary{"Current", os.Getenv(binaryVariable)}, last: binary{name: "Last release"}}
	flag.StringVar(&b.dir, "dir", "bin/bench", "where data goes; it must be on a real disk, and filled inboxes stay there for the next run")
	flag.IntVar(&b.seconds, "seconds", 4, "the length of one run of wrk")
	flag.IntVar(&b.rounds, "rounds", 5, "how many runs each median is taken from")
	flag.StringVar(&b.only, "load", "", "compare under one load only: new, single, duplicates or signed")
	flag.Func("sizes", "the numbers of stored events for scale and stories; replica takes the largest (default 100000,1000000)", b.parseSizes)
	flag.IntVar(&b.uploads, "uploads", 40, "how many bodies large sends at once")
	flag.StringVar(&b.last.path, "last", "", "the last release's binary, which upgrade needs; without it, storage measures only the current one")
	flag.Func("rows", "the rows of storage, separated by commas: orders (with disk), prune, prune-busy, batch, intake, many, flood, memory (default all)", b.parseRows)
	flag.IntVar(&b.orders, "orders", 5000, "how many orders storage and stories send")
	flag.IntVar(&b.pruneSeconds, "prune-seconds", 10, "when a run of pruning is cut short")
	flag.DurationVar(&b.minute, "minute", time.Minute, "how long flood floods, and memory waits")
	flag.IntVar(&b.batch, "batch", 10_000, "how many events are in storage's batch")
	flag.IntVar(&b.upgradeSize, "upgrade-size", 1_000_000, "how many events the last release stores before the upgrade")
	rival := flag.String("serve", "", "serve as one of the other targets; the benchmark starts itself so")
	flag.Parse()
	if *rival != "" {
		return serveRival(*rival, b.dir)
	}
	if err := b.check(flag.Args()); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, shared with wrk. Medians of %d interleaved runs of %d s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.rounds, b.seconds)
	var errs []error
	for _, s := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			if err := attempt(b.dir, func(in *scope) { s.run(b, in) }); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
	return errors.Join(errs...)
}

func (b *bench) parseSizes(list string) error {
	b.sizes = nil
	for text := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || size < 1000 {
			return errors.New("each size must be a whole number, 1000 or more")
		}
		b.sizes = append(b.sizes, size)
	}
	slices.Sort(b.sizes)
	return nil
}

func (b *bench) parseRows(list string) error {
	b.rows = strings.Split(list, ",")
	for _, name := range b.rows {
		if !slices.ContainsFunc(storageRows, func(r storageRow) bool { return r.name == name }) {
			return fmt.Errorf("%q is no row", name)
		}
	}
	return nil
}

func (b *bench) check(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("%q is no section; give flags first, then any of compare, stalled, scale, large, storage, forwards, apps, stream, stories, attention, money, small, upgrade and replica", name)
		}
	}
	if b.only != "" && !slices.ContainsFunc(loads, func(l load) bool { return l.name == b.only }) {
		return errors.New("-load must be new, single, duplicates or signed")
	}
	if min(b.seconds, b.rounds, b.uploads, b.orders, b.pruneSeconds, b.batch) < 1 {
		return errors.New("-seconds, -rounds, -uploads, -orders, -prune-seconds and -batch must be 1 or more")
	}
	if b.upgradeSize < 1000 {
		return errors.New("-upgrade-size must be 1000 or more")
	}
	if _, err := os.Stat(b.last.path); b.last.path != "" && err != nil {
		return fmt.Errorf("-last: %w", err)
	}
	if b.current.path == "" {
		return errors.New("ONCEOVER_TEST_BINARY must name the binary to measure; make bench sets it")
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		return errors.New("the load tool wrk is not installed; install it with apt install wrk or brew install wrk")
	}
	return os.MkdirAll(b.dir, 0o755)
}
