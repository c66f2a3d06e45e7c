package store

import (
	"context"
	"database/sql"
	"time"
)

// Access is what a person may do, and with which sources' events.
type Access struct {
	Role  string
	Scope Scope
}

// ProviderRules say whom an OAuth2 provider may sign in, beside those who have an account or an invitation.
type ProviderRules struct {
	// An address in one of the Domains gets an account with this Access.
	Domains []string
	Access
	// Admins lets a provider sign in an admin.
	Admins bool
}

// ProviderRules returns the rules as last saved.
func (s *Store) ProviderRules(ctx context.Context) (ProviderRules, error) {
	return one(ctx, s.reader, func(r *ProviderRules) []any {
		return []any{decoded[[]string]{&r.Domains}, &r.Role, &r.Scope, &r.Admins}
	}, `SELECT domains, role, sources, admins FROM provider_rules`)
}

// SaveProviderRules replaces the rules.
func (s *Store) SaveProviderRules(r ProviderRules) error {
	_, err := s.exec(`UPDATE provider_rules SET domains = ?, role = ?, sources = ?, admins = ?`,
		textList(r.Domains), r.Role, r.Scope, r.Admins)
	return err
}

// endedSessionSlack keeps a row past its token's expiry, in case the clock is ahead.
const endedSessionSlack = 30 * 24 * time.Hour

// EndSession remembers that a session is over, until it would have expired anyway.
func (s *Store) EndSession(session string, expires time.Time) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM ended_sessions WHERE expires_at < ?3;
			REPLACE INTO ended_sessions (token_hash, expires_at) VALUES (?1, ?2)`,
			tokenHash(session), millis(expires), millis(s.Clock.Now().Add(-endedSessionSlack)))
		return err
	})
}

// SessionEnded reports whether EndSession was called for a session.
func (s *Store) SessionEnded(ctx context.Context, session string) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT EXISTS (SELECT 1 FROM ended_sessions WHERE token_hash = ?)`, tokenHash(session))
}
