package main

import (
	"fmt"
	"net/http"
	"time"

	"onceover/tests/harness"
)

// upgrade starts the current binary, once, on a folder that release 1 filled.
func (b *bench) upgrade(s *scope) {
	if b.release1.path == "" {
		s.Fatal("-release1 must name release 1's binary")
	}
	dir := b.filled(s, b.release1, b.upgradeSize)
	before := usedBytes(s, dir)

	started := time.Now()
	in := b.current.start(s, dir)
	harness.Eventually(s, "a webhook is accepted", func() bool {
		return in.Send("/webhook", event(oneID, b.upgradeSize, 1000), "Content-Type", "application/json").Status == http.StatusOK
	})
	answered := time.Since(started)

	admin, shown := in.Admin(), false
	await(s, "the conversion ends", func() bool {
		converting := admin.Page("/status", "Sign out").Has("Converting")
		shown = shown || converting
		return !converting
	})
	converted := "never shown"
	if shown {
		converted = seconds(time.Since(started))
	}
	awaitIndex(s, admin)
	searchable := time.Since(started)

	in.ExpectInt(b.upgradeSize+1, eventsStored)
	for _, n := range []int{0, b.upgradeSize - 1, b.upgradeSize} {
		expectFound(admin, n)
	}
	peak := peakMemory(in.Process)
	in.Stop()

	printHead(fmt.Sprintf("Upgrade from release 1 with %s events (one run)", count(b.upgradeSize)), "", b.current.name)
	printRow("Start to the first answered webhook", seconds(answered))
	printRow(`Start until /status no longer says "Converting"`, converted)
	printRow("Start until everything is searchable", seconds(searchable))
	printRow("Peak memory", megabytes(peak))
	printRow("Used pages before", megabytes(before))
	printRow("Used pages after", megabytes(usedBytes(s, dir)))
}
