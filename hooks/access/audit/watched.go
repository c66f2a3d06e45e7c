package audit

import (
	"context"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// watched wraps the app for one request, and notes what that request saves or deletes. PocketBase's hooks
// for models cannot do this, since they do not know whose request it is.
type watched struct {
	core.App
	visit *visit
}

func (w watched) Save(m core.Model) error { return w.SaveWithContext(context.Background(), m) }

func (w watched) SaveWithContext(ctx context.Context, m core.Model) error {
	describe := beforeSave(w.App, m)
	if err := w.App.SaveWithContext(ctx, m); err != nil {
		return err
	}
	w.visit.add(describe()...)
	return nil
}

func (w watched) Delete(m core.Model) error {
	if err := w.App.Delete(m); err != nil {
		return err
	}
	switch m := m.(type) {
	case *core.Record:
		w.visit.add(deleted(w.App, m)...)
	case *core.Collection:
		w.visit.add(store.AuditEntry{Kind: store.AuditErase, Action: "Deleted the collection", Subject: m.Name})
	}
	return nil
}

// RunInTransaction keeps what was noted only if it is committed, so a dry run leaves no entry.
func (w watched) RunInTransaction(fn func(core.App) error) error {
	inner := &visit{}
	if err := w.App.RunInTransaction(func(tx core.App) error { return fn(watched{tx, inner}) }); err != nil {
		return err
	}
	inner.mu.Lock()
	defer inner.mu.Unlock()
	w.visit.add(inner.entries...)
	return nil
}
