package tests

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/tests/harness"
)

// retrying is senders who each post one event after another, and each event until it gets a 2xx.
type retrying struct {
	t       *testing.T
	ended   atomic.Bool
	running sync.WaitGroup

	mu           sync.Mutex
	acknowledged []string
	refused      int
}

func keepSending(t *testing.T, url func() string) *retrying {
	s := &retrying{t: t}
	for sender := range 4 {
		s.running.Go(func() {
			for n := 0; !s.ended.Load(); n++ {
				id := fmt.Sprintf("s%d-%d", sender, n)
				for !s.send(url(), id) && t.Context().Err() == nil {
					time.Sleep(20 * time.Millisecond) // a sender's back-off
				}
				time.Sleep(20 * time.Millisecond) // and its pace
			}
		})
	}
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *retrying) send(url, id string) bool {
	reply := harness.Do(nil, http.MethodPost, url+"/webhook", `{"event_id":"`+id+`"}`)
	s.mu.Lock()
	defer s.mu.Unlock()
	if reply.Status != http.StatusOK {
		s.refused++
		return false
	}
	s.acknowledged = append(s.acknowledged, id)
	return true
}

func (s *retrying) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.acknowledged)
}

func (s *retrying) awaitMore(n int) {
	s.t.Helper()
	want := s.count() + n
	harness.Eventually(s.t, "more events are acknowledged", func() bool { return s.count() >= want })
}

func (s *retrying) stop() (acknowledged []string, refused int) {
	s.ended.Store(true)
	s.running.Wait()
	return s.acknowledged, s.refused
}
