package main

import (
	"fmt"
	"net/http"
	"time"

	"onceover/tests/harness"
)

// upgrade starts the current binary, once, on a folder that the last release filled.
func (b *bench) upgrade(s *scope) {
	if b.last.path == "" {
		s.Fatal("-last must name the last release's binary")
	}
	dir := b.filled(s, b.last, b.upgradeSize)
	before := usedBytes(s, dir)

	started := time.Now()
	in := b.current.start(s, dir)
	harness.Eventually(s, "a webhook is accepted", func() bool {
		return in.Send("/webhook", event(oneID, b.upgradeSize, 1000), "Content-Type", "application/json").Status == http.StatusOK
	})
	answered := time.Since(started)

	admin := in.Admin()
	await(s, "the money is added up", func() bool { return !in.API(http.MethodGet, "/v1/totals", "").Has("caveats") })
	awaitIndex(s, admin)
	searchable := time.Since(started)

	in.ExpectInt(b.upgradeSize+1, eventsStored)
	for _, n := range []int{0, b.upgradeSize - 1, b.upgradeSize} {
		expectFound(admin, n)
	}
	peak := peakMemory(in.Process)
	in.Stop()

	printHead(fmt.Sprintf("Upgrade from the last release with %s events (one run)", count(b.upgradeSize)), "", b.current.name)
	printRow("Start to the first answered webhook", seconds(answered))
	printRow("Start until everything is searchable and in the totals", seconds(searchable))
	printRow("Peak memory", megabytes(peak))
	printRow("Used pages before", megabytes(before))
	printRow("Used pages after", megabytes(usedBytes(s, dir)))
}
