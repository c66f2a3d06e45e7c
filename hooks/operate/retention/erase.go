package retention

import (
	"context"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

// purgeWait is how long an erasure waits for the purge. That of a large database is finished in the background.
const purgeWait = time.Second

// Erasure is how an erasure went.
type Erasure struct {
	// Purged is false while the search index still holds the words, where no search finds them.
	Purged bool
}

// Erase removes an event's content for good. Its id stays, so a repeat is still a duplicate.
func (s *Service) Erase(ctx context.Context, event store.Event) (Erasure, error) {
	if err := s.store.Erase(event.Seq, redact.WithoutItem); err != nil {
		return Erasure{}, err
	}
	audit.Record(ctx, s.store, s.store.EventAudit(ctx, event, store.AuditErase, "Erased the event"))

	ctx, cancel := context.WithTimeout(ctx, purgeWait)
	defer cancel()
	return Erasure{Purged: s.store.Purge(ctx) == nil}, nil
}
