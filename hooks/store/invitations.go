package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
)

// Invitation lets one person get an account or a new password, once, until it expires.
type Invitation struct {
	Email     string
	InvitedBy string
	ExpiresAt time.Time
	// Access is what a new account gets. A password link has none.
	Access
}

// IsPasswordLink reports whether it only sets a new password for an account that exists.
func (i Invitation) IsPasswordLink() bool { return i.Role == "" }

const invitationSelect = `SELECT email, invited_by, expires_at, role, sources FROM invitations `

func (i *Invitation) columns() []any {
	return []any{&i.Email, &i.InvitedBy, when{&i.ExpiresAt}, &i.Role, &i.Scope}
}

func tokenHash(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// Invite stores an invitation in place of that person's last, and returns its token.
func (s *Store) Invite(i Invitation) (token string, err error) {
	if i.IsPasswordLink() {
		i.Scope = AllSources() // never read, but an empty scope cannot be stored
	}
	token = rand.Text()
	_, err = s.exec(`REPLACE INTO invitations (token_hash, email, invited_by, expires_at, role, sources) VALUES (?, ?, ?, ?, ?, ?)`,
		tokenHash(token), i.Email, i.InvitedBy, millis(i.ExpiresAt), i.Role, i.Scope)
	return token, err
}

// Invitation returns a token's invitation, or ErrNotFound once it is used or expired.
func (s *Store) Invitation(ctx context.Context, token string) (Invitation, error) {
	return one(ctx, s.reader, (*Invitation).columns,
		invitationSelect+`WHERE token_hash = ? AND expires_at > ?`, tokenHash(token), millis(s.Clock.Now()))
}

// InvitationFor returns an address's invitation, also one that has expired, or ErrNotFound.
func (s *Store) InvitationFor(ctx context.Context, email string) (Invitation, error) {
	return one(ctx, s.reader, (*Invitation).columns, invitationSelect+`WHERE email = ?`, email)
}

// Invitations returns those that can still be used.
func (s *Store) Invitations(ctx context.Context) ([]Invitation, error) {
	return all(ctx, s.reader, (*Invitation).columns,
		invitationSelect+`WHERE expires_at > ? ORDER BY email`, millis(s.Clock.Now()))
}

// UseInvitation ends an invitation. Of several callers, all but one get ErrNotFound.
func (s *Store) UseInvitation(token string) error {
	return s.execFound(`DELETE FROM invitations WHERE token_hash = ?`, tokenHash(token))
}

// WithdrawInvitation ends a person's invitation, and is ErrNotFound if they have none.
func (s *Store) WithdrawInvitation(email string) error {
	return s.execFound(`DELETE FROM invitations WHERE email = ?`, email)
}

// These run in the transaction that saves or deletes an account.

// WithdrawLinkFor ends the invitation or the password link for an address, if there is one.
func WithdrawLinkFor(tx dbx.Builder, email string) error {
	return withdrawLinks(tx, `email = lower({:email})`, email)
}

// WithdrawLinksBy ends the invitations and the password links that an admin made.
func WithdrawLinksBy(tx dbx.Builder, email string) error {
	return withdrawLinks(tx, `invited_by = {:email}`, email)
}

// WithdrawPasswordLink ends the password link for an address, and leaves an invitation.
func WithdrawPasswordLink(tx dbx.Builder, email string) error {
	return withdrawLinks(tx, `email = lower({:email}) AND role = ''`, email)
}

func withdrawLinks(tx dbx.Builder, where, email string) error {
	_, err := tx.Delete("invitations", dbx.NewExp(where, dbx.Params{"email": email})).Execute()
	return err
}
