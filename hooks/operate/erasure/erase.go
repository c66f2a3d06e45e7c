package erasure

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
)

// Counts is how much an erasure takes.
type Counts struct {
	Events int `json:"count"`
	Held   int `json:"held_requests"`
	// Notes are those on other events. An erased event's own go with it, as its tries do.
	Notes    int `json:"notes"`
	SetAside int `json:"set_aside"`
	Searches int `json:"saved_searches"`
	// Left counts the events that were found and not taken.
	Left int `json:"left"`
}

// Counts returns what erasing it would take.
func (f Found) Counts() Counts {
	return Counts{Events: len(f.Events), Held: len(f.Held), Notes: len(f.OtherNotes()), SetAside: len(f.SetAside),
		Searches: len(f.Searches), Left: len(f.Unsure)}
}

// OtherNotes returns the notes that mention the person on events which are not taken.
func (f Found) OtherNotes() []store.Note {
	return slices.DeleteFunc(slices.Clone(f.Notes), func(n store.Note) bool {
		return slices.ContainsFunc(f.Events, func(item Item) bool { return item.Seq == n.Seq })
	})
}

// Empty reports whether nothing is taken.
func (c Counts) Empty() bool { return c == Counts{Left: c.Left} }

// Receipt says what was erased, and holds nothing about whom. The audit trail has the same.
type Receipt struct {
	ID string
	At time.Time
	Counts
	// Cleared is false while the file may still hold traces, which no page shows and no backup gets.
	Cleared bool
}

// Erase removes what was found, for good. It goes on if its caller leaves. After an error, the same request erases
// the rest.
func (s *Service) Erase(ctx context.Context, found Found) (Receipt, error) {
	ctx = context.WithoutCancel(ctx)
	receipt := Receipt{ID: uuid.NewString(), At: s.Store.Clock.Now().UTC().Truncate(time.Second), Counts: found.Counts()}
	if err := s.Store.EraseMentions(ctx, found.Mentions, found.mention); err != nil {
		return Receipt{}, err
	}
	// Those that lead to the others go last, so that the others are still found after an error.
	seqs, last := []int64{}, []int64{}
	for _, item := range found.Events {
		if item.Leads {
			last = append(last, item.Seq)
		} else {
			seqs = append(seqs, item.Seq)
		}
	}
	erased, err := s.Retention.EraseEach(ctx, append(seqs, last...))
	receipt.Events = int(erased)
	detail := fmt.Sprintf("%s · events: %d · held requests: %d · notes: %d · set aside: %d · saved searches: %d",
		found.detail, receipt.Events, receipt.Held, receipt.Notes, receipt.SetAside, receipt.Searches)
	audit.Record(ctx, s.Store, store.AuditEntry{Kind: store.AuditErase, Action: "Erased, with the receipt",
		Subject: receipt.ID, Detail: strings.TrimPrefix(detail, " · ")})
	if err != nil {
		return Receipt{}, fmt.Errorf("erase an event: %w", err)
	}
	receipt.Cleared = s.Retention.Clear(ctx).Cleared
	return receipt, nil
}
