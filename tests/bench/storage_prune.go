package main

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"onceover/tests/harness"
)

// busyRate is how many orders arrive each second in the row prune-busy.
const busyRate = 200

// pruneRow times retention on orders that are all past the limit, while so many new ones arrive each second.
func (b *bench) pruneRow(s *scope, rate int) []line {
	old, arriving := signedOrders(s, 0, b.orders), signedOrders(s, b.orders, rate*b.pruneSeconds)
	aged := map[binary]string{}
	for _, program := range b.binaries() {
		aged[program] = s.TempDir()
		in, _ := takeOrders(s, program, aged[program], startReceiver(s), old) // the receiver stays for the rounds
		in.Stop()
		age(s, aged[program])
	}
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		dir := copyOf(s, aged[program])
		started := time.Now() // retention may begin before the inbox listens
		in := program.start(s, dir, allowLoopback, "ONCEOVER_RETENTION_DAYS=30")
		stopSending := sendSteadily(s, in, arriving, rate)
		var pruned int
		await(s, "the orders are pruned", func() bool {
			pruned = in.Int(`SELECT count(*) FROM events WHERE removed = 'pruned'`)
			return pruned >= len(old) || time.Since(started).Seconds() >= float64(b.pruneSeconds)
		})
		perSecond := float64(pruned) / time.Since(started).Seconds()
		waits := stopSending()
		if rate == 0 {
			return []figure{{"Orders pruned a second, idle", perSecond}}
		}
		return []figure{
			{fmt.Sprintf("Orders pruned a second, beside %d new ones a second", rate), perSecond},
			{"… 99th percentile of their answers, ms", waits[len(waits)*99/100].Seconds() * 1000},
		}
	})
}

// age makes every event of a stopped inbox 400 days older.
func age(s *scope, dir string) {
	db := openData(s, dir)
	defer db.Close()
	_, err := db.Exec(`UPDATE events SET created_at = strftime('%Y-%m-%d %H:%M:%fZ', created_at, '-400 days')`)
	s.must(err)
}

// sendSteadily sends requests at a fixed rate, however slow the answers are.
// stop returns how long each answer took, sorted, and fails unless all were 200.
func sendSteadily(s *scope, in *harness.Inbox, requests []request, rate int) (stop func() []time.Duration) {
	replies, waits := make([]harness.Reply, len(requests)), make([]time.Duration, len(requests))
	stopped, started, sent := make(chan struct{}), time.Now(), 0
	var senders sync.WaitGroup
	senders.Go(func() {
		for n, r := range requests {
			due := started.Add(time.Duration(n) * time.Second / time.Duration(rate))
			senders.Go(func() { replies[n], waits[n] = r.send(in), time.Since(due) })
			sent++
			select {
			case <-time.After(time.Until(due.Add(time.Second / time.Duration(rate)))):
			case <-stopped:
				return
			}
		}
	})
	halt := sync.OnceFunc(func() { close(stopped); senders.Wait() })
	s.Cleanup(halt)
	return func() []time.Duration {
		halt()
		for _, reply := range replies[:sent] {
			harness.Must(s, reply).Expect(http.StatusOK)
		}
		return slices.Sorted(slices.Values(waits[:sent]))
	}
}
