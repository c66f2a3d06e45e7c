package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"onceover/tests/harness"
)

// large sends many large bodies at once. A sender that gets 503 tries again a second later.
func (b *bench) large(s *scope) {
	var items strings.Builder
	for n := 1; n < 10_000; n++ {
		items.WriteString("," + event(fmt.Sprint(n), n, 2500))
	}
	printHead(fmt.Sprintf("%d large bodies at once", b.uploads), "", "Answers of 503", "Until all were stored", "Peak memory")
	s.within(func(s *scope) { b.upload(s, "20 MiB events", `{"event_id":"e%d","order":`, event("", 0, 20<<20)+"}") })
	s.within(func(s *scope) {
		b.upload(s, "Batches of 10,000 events, nearly 25 MiB; all but one of each are shared", `[{"event_id":"e%d"}`, items.String()+"]")
	})
}

func (b *bench) upload(s *scope, name, head, rest string) {
	in, started := harness.Start(s), time.Now()
	replies := make([]harness.Reply, b.uploads)
	var refused atomic.Int64
	var senders sync.WaitGroup
	for i := range replies {
		senders.Go(func() {
			for time.Since(started) < 10*time.Minute {
				replies[i] = in.PostParts(fmt.Sprintf(head, i), rest)
				if replies[i].Status != http.StatusServiceUnavailable {
					return
				}
				refused.Add(1)
				time.Sleep(time.Second)
			}
		})
	}
	senders.Wait()
	took := time.Since(started)
	for _, reply := range replies {
		harness.Must(s, reply).Expect(http.StatusOK)
	}
	awaitIndex(s, in.Admin())
	printRow(name, fmt.Sprint(refused.Load()), took.Round(100*time.Millisecond).String(), megabytes(peakMemory(in.Process)))
}
