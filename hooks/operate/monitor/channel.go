package monitor

import (
	"context"
	"crypto/rand"

	"onceover/hooks/platform/chat"
)

// Configure changes where alerts go, from the next round on. The config must be checked.
func (s *Service) Configure(config Config) { s.alerts.next.Store(&config) }

// TestChannel sends one message to a channel that need not be saved. Its error never holds the URL.
func (s *Service) TestChannel(ctx context.Context, config Config) error {
	trial := &alerts{to: config.AlertURL, kind: config.kind(), sender: s.alerts.sender, messageID: rand.Text()}
	return trial.say(ctx, chat.Message{Text: "A test from Onceover. Its alerts will arrive here."}).Err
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
	a.to = after
	a.kind = config.kind()
	if before != nil && after != nil && before.String() == after.String() {
		return
	}
	a.state.Unsent = nil
	a.unsaved = true
	a.failures = 0
	a.failure = ""
	a.nextTry = 0
	for i := range a.state.Open {
		a.state.Open[i].Announced = false
	}
}
