// Package audit keeps the trail of who did what. An action calls [Record], in the name of the [Actor] in its
// context. A record that is saved through an app from [Watch] is recorded by what changed in it.
package audit

import (
	"cmp"
	"context"
	"log/slog"

	"onceover/hooks/event/payload"
	"onceover/hooks/store"
)

// Actor is who is acting, and through which door.
type Actor struct {
	// Who is an account's address or a token's name. A guest, a command and the server have none.
	Who string
	// Via is one of store's Via constants.
	Via     string
	Address string

	headOnly bool // a HEAD request runs a download's handler, but is given nothing
}

type actorKey struct{}

// WithActor returns a context whose actions are an actor's.
func WithActor(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// AsCommand returns a context whose actions are those of a command on the server.
func AsCommand(ctx context.Context) context.Context {
	return WithActor(ctx, Actor{Via: store.ViaCommand})
}

// ActorOf returns a context's actor, or the server itself if it has none.
func ActorOf(ctx context.Context) Actor {
	if actor, ok := ctx.Value(actorKey{}).(Actor); ok {
		return actor
	}
	return Actor{Via: store.ViaServer}
}

// Record adds an action to the trail. The entry must hold no secret, and nothing from an event or a search.
// Call it once the action is committed: it writes by itself, and an entry that cannot be stored goes to the log.
func Record(ctx context.Context, s *store.Store, entry store.AuditEntry) {
	write(ctx, s, entry)
}

func write(ctx context.Context, s *store.Store, entries ...store.AuditEntry) {
	actor := ActorOf(ctx)
	if len(entries) == 0 || actor.headOnly {
		return
	}
	for i := range entries {
		entry := &entries[i]
		entry.Who = cmp.Or(entry.Who, actor.Who)
		// A guest changes an account only by an invitation or a link in an e-mail, and is then its owner.
		if entry.Who == "" && actor.Address != "" && entry.Kind == store.AuditAccess {
			entry.Who = entry.Subject
		}
		entry.Via = actor.Via
		entry.Address = actor.Address
		entry.Subject = payload.Line(entry.Subject, 300)
		entry.Detail = payload.Line(entry.Detail, 1000)
	}
	if err := s.AddAudit(entries...); err != nil {
		for _, a := range entries {
			slog.Error("could not add to the audit trail",
				"who", a.Who, "via", a.Via, "action", a.Action, "subject", a.Subject, "error", err)
		}
	}
}
