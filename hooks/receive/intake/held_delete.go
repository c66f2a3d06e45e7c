package intake

import (
	"context"
	"fmt"
	"slices"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/wording"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Delete deletes a held request, and returns 0 if it was gone already.
func (h *Holder) Delete(ctx context.Context, source *source.Source, id int64) (deleted int64, err error) {
	return h.delete(ctx, source, []int64{id}, "Deleted a held request of")
}

// DeleteThrough deletes a source's held requests up to an id, and returns how many there were. Those that
// were held after an admin saw that one stay.
func (h *Holder) DeleteThrough(ctx context.Context, source *source.Source, last int64) (deleted int64, err error) {
	ids, err := h.Through(ctx, source, last)
	if err != nil {
		return 0, err
	}
	return h.delete(ctx, source, ids, "Deleted the held requests of")
}

// Through is the dry run of [Holder.DeleteThrough]. It returns the ids, oldest first.
func (h *Holder) Through(ctx context.Context, source *source.Source, last int64) ([]int64, error) {
	ids, err := h.store.HeldIDs(ctx, source.ID)
	return slices.DeleteFunc(ids, func(id int64) bool { return id > last }), err
}

// delete frees the requests' room at once.
func (h *Holder) delete(ctx context.Context, source *source.Source, ids []int64, action string) (int64, error) {
	deleted, err := h.store.DeleteHeld(source.ID, ids)
	h.audit(ctx, store.AuditErase, action, source, deleted)
	if err != nil {
		return deleted, fmt.Errorf("delete held requests: %w", err)
	}
	return deleted, h.recount(ctx)
}

// audit records an action on some of a source's held requests, unless there were none.
func (h *Holder) audit(ctx context.Context, kind store.AuditKind, action string, of *source.Source, requests int64) {
	if requests > 0 {
		audit.Record(ctx, h.store, store.AuditEntry{Kind: kind, Action: action,
			Subject: of.Title(), Link: "/sources/" + of.ID, Detail: wording.Count(requests, "request")})
	}
}
