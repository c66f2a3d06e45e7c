package monitor

import (
	"context"
	"crypto/rand"
)

// Configure changes where alerts go, from the next round on. The config must be checked.
func (s *Service) Configure(config Config) { s.alerts.next.Store(&config) }

// TestChannel sends one message to a channel that need not be saved. Its error never holds the URL.
func (s *Service) TestChannel(ctx context.Context, config Config) error {
	trial := &alerts{to: config.AlertURL, format: config.Format(), mailer: s.alerts.mailer, mailID: rand.Text()}
	return trial.deliver(ctx, "A test from Onceover. Its alerts will arrive here.")
}

// switchChannel takes up a new config. The new channel is told of the alerts that are open.
func (a *alerts) switchChannel() {
	config := a.next.Swap(nil)
	if config == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	before, after := a.to, config.AlertURL
	a.to, a.format = after, config.Format()
	if before != nil && after != nil && before.String() == after.String() {
		return
	}
	a.state.Unsent, a.unsaved, a.failures, a.failure, a.nextTry = nil, true, 0, "", 0
	for i := range a.state.Open {
		a.state.Open[i].Announced = false
	}
}
