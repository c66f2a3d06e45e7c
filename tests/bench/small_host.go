package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

const (
	// slowDisk makes every sync take 5 ms longer. With -D the inbox keeps the process id.
	slowDisk = `exec strace -D -f --seccomp-bpf -o /dev/null -e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_exit=5000`
	// memoryCap has the kernel refuse writable memory past 256 MB, whether it is resident or only mapped.
	memoryCap = `ulimit -d 250000 && exec`
)

// smallHost runs the inbox as a cheap host would: on a slow disk, and under a cap on memory.
func (b *bench) smallHost(s *scope) {
	printHead("A small host, with Shopify orders and one destination", "", b.current.name)
	s.within(b.onSlowDisk)
	s.within(b.underCap)
}

// behind returns the current binary, started by a line of shell.
func (b *bench) behind(s *scope, line string) binary {
	path := filepath.Join(s.TempDir(), "onceover")
	s.must(os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n%s %q \"$@\"\n", line, b.current.path), 0o700)) //nolint:gosec // it is a program
	return binary{b.current.name, path}
}

func (b *bench) onSlowDisk(s *scope) {
	const rate, length = 200, 30 * time.Second
	orders := signedOrders(s, 0, rate*int(length.Seconds()))
	in, app := b.behind(s, slowDisk).start(s, s.TempDir(), allowLoopback), startReceiver(s)
	in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":"shopify","secret":%q}`, shopifySlug, secret))
	addDestination(in, app.url, shopifySlug)
	admin := in.Admin()

	stop := sendSteadily(s, in, orders, rate)
	time.Sleep(length)
	waits, ended := stop(), time.Now()
	awaitIndex(s, admin)
	searchable := time.Since(ended)
	expectFound(admin, len(waits)-1)
	await(s, "all are forwarded", func() bool { return app.received() == len(waits) })
	printRow("5 ms a sync, 200 a second for 30 s: senders' median and p99", millis(waits[len(waits)/2])+", "+millis(waits[len(waits)*99/100]))
	printRow("… the last one is searchable after", millis(searchable))
	printRow("… and forwarded after", millis(max(0, app.latest().Sub(ended))))
}

func (b *bench) underCap(s *scope) {
	program, dir, app := b.behind(s, memoryCap), s.TempDir(), startReceiver(s)
	in, took := takeOrders(s, program, dir, app, signedOrders(s, 0, b.orders))
	in.Stop()
	printRow("Under a cap of 256 MB: orders stored, searchable and forwarded a second", count(float64(b.orders)/max(took.searchable, took.forwarded).Seconds()))

	in = program.start(s, dir, allowLoopback)
	addDestination(in, app.url, "default")
	in.Post(event("large", 0, 20<<20)).Expect(http.StatusOK)
	await(s, "the large event is forwarded", func() bool { return app.received() == b.orders+1 })
	admin := in.Admin()
	awaitIndex(s, admin)
	for _, path := range []string{"/", "/?q=order", "/events.csv", "/status", "/events/" + in.RecordID("large")} {
		admin.Page(path)
	}
	printRow("… then a 20 MiB event, the pages and an export: peak resident memory", megabytes(peakMemory(in.Process)))
}
