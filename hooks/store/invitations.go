package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"
)

// Invitation lets one person get an account or a new password, once, until it expires.
type Invitation struct {
	Email     string
	InvitedBy string
	ExpiresAt time.Time
	// Access has no role when the link only sets a new password.
	Access
}

func (i *Invitation) columns() []any {
	return []any{&i.Email, &i.InvitedBy, when{&i.ExpiresAt}, &i.Role, decoded[[]string]{&i.Sources}}
}

func tokenHash(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// Invite stores an invitation in place of that person's last, and returns its token.
func (s *Store) Invite(i Invitation) (token string, err error) {
	token = rand.Text()
	_, err = s.exec(`REPLACE INTO invitations (token_hash, email, invited_by, expires_at, role, sources) VALUES (?, ?, ?, ?, ?, ?)`,
		tokenHash(token), i.Email, i.InvitedBy, millis(i.ExpiresAt), i.Role, textList(i.Sources))
	return token, err
}

// Invitation returns a token's invitation, or ErrNotFound once it is used or expired.
func (s *Store) Invitation(ctx context.Context, token string, now time.Time) (Invitation, error) {
	return one(ctx, s.reader, (*Invitation).columns,
		`SELECT email, invited_by, expires_at, role, sources FROM invitations WHERE token_hash = ? AND expires_at > ?`, tokenHash(token), millis(now))
}

// Invitations returns those that can still be used.
func (s *Store) Invitations(ctx context.Context, now time.Time) ([]Invitation, error) {
	return all(ctx, s.reader, (*Invitation).columns,
		`SELECT email, invited_by, expires_at, role, sources FROM invitations WHERE expires_at > ? ORDER BY email`, millis(now))
}

// UseInvitation ends an invitation. Of several callers, all but one get ErrNotFound.
func (s *Store) UseInvitation(token string) error {
	return s.execFound(`DELETE FROM invitations WHERE token_hash = ?`, tokenHash(token))
}

// WithdrawInvitation ends a person's invitation, and is ErrNotFound if they have none.
func (s *Store) WithdrawInvitation(email string) error {
	return s.execFound(`DELETE FROM invitations WHERE email = ?`, email)
}
