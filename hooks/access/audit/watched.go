package audit

import (
	"context"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// Watch returns an app that records what is saved or deleted through it, in the name of the context's actor.
// PocketBase's hooks for models cannot do this, since they do not know who is acting.
func Watch(ctx context.Context, app core.App, s *store.Store) core.App {
	return &watched{app, func(entries ...store.AuditEntry) { write(ctx, s, entries...) }}
}

type watched struct {
	core.App
	record func(...store.AuditEntry)
}

func (w *watched) Save(m core.Model) error { return w.SaveWithContext(context.Background(), m) }

func (w *watched) SaveWithContext(ctx context.Context, m core.Model) error {
	describe := beforeSave(w.App, m)
	if err := w.App.SaveWithContext(ctx, m); err != nil {
		return err
	}
	w.record(describe()...)
	return nil
}

func (w *watched) Delete(m core.Model) error {
	if err := w.App.Delete(m); err != nil {
		return err
	}
	switch m := m.(type) {
	case *core.Record:
		w.record(deleted(w.App, m)...)
	case *core.Collection:
		w.record(store.AuditEntry{Kind: store.AuditErase, Action: "Deleted the collection", Subject: m.Name})
	}
	return nil
}

// RunInTransaction records only what is committed, so a dry run leaves no entry.
func (w *watched) RunInTransaction(fn func(core.App) error) error {
	var pending []store.AuditEntry
	hold := func(entries ...store.AuditEntry) { pending = append(pending, entries...) }
	if err := w.App.RunInTransaction(func(tx core.App) error { return fn(&watched{tx, hold}) }); err != nil {
		return err
	}
	w.record(pending...)
	return nil
}
