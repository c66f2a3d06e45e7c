package monitor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

const (
	// An alert names a few entries and counts the rest, and the next waits a minute, so a burst is one message.
	namedEntries, countedEntries = 5, 1000
	entriesGap                   = time.Minute
	// staleEntry keeps a channel that is set up late, or was down for long, from getting old news.
	staleEntry = 24 * time.Hour
)

// announce sends one message about the entries that are owed an alert. Alerts about the inbox itself go first.
func (a *alerts) announce(ctx context.Context, d Deps) error {
	now := a.store.Clock.Monotonic()
	if a.to == nil || len(a.state.Unsent) > 0 || now < max(a.nextTry, a.nextEntries) {
		return nil
	}
	message, entries, err := d.attentionMessage(ctx)
	if err != nil || len(entries) == 0 {
		return err
	}
	if sent := a.tried(a.say(ctx, message)); !sent {
		return nil
	}
	a.nextEntries = a.store.Clock.Monotonic() + entriesGap
	return a.store.Announced(entries)
}

// attentionMessage words the entries that are owed an alert. It is made when it is sent and
// never stored, so it holds nothing that was erased or handled in the meantime.
func (d Deps) attentionMessage(ctx context.Context) (message chat.Message, entries []store.AttentionEntry, err error) {
	entries, err = d.Store.Unannounced(ctx, d.Store.Clock.Now().Add(-staleEntry), countedEntries)
	if err != nil || len(entries) == 0 {
		return message, nil, err
	}
	var lines []string
	page := "/?attention=1"
	for _, entry := range entries[:min(len(entries), namedEntries)] {
		event, err := d.Store.EventAt(ctx, entry.Seq)
		if errors.Is(err, store.ErrNotFound) {
			return message, nil, nil // it was just deleted, with its entry
		}
		if err != nil {
			return message, nil, err
		}
		line := payload.Line(event.WithoutModel().Summary, 200)
		if event.Test {
			line = "[test] " + line
		}
		if source := d.Sources.ByID(event.SourceID); source != nil {
			line = source.Title() + ": " + line
		}
		if entry.Kind != store.EntryProblem {
			line += " — " + entry.Reason()
		}
		lines = append(lines, line)
		if len(entries) == 1 {
			page = "/events/" + event.ID
		}
	}
	message.Text = "Onceover, needs attention: " + lines[0]
	if len(entries) > 1 {
		message.Text = "Onceover, needs attention:\n• " + strings.Join(lines, "\n• ")
	}
	if more := len(entries) - len(lines); more > 0 {
		message.Text += fmt.Sprintf("\nand %d more.", more)
	}
	if d.PublicURL != nil {
		message.Link = d.PublicURL.String() + page
	}
	return message, entries, nil
}
