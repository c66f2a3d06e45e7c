package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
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

// WithdrawInvitation ends a person's link and bars their address. It is ErrNotFound if they have none.
func (s *Store) WithdrawInvitation(email string) error {
	return s.execFound(`INSERT OR IGNORE INTO barred_addresses SELECT email FROM invitations WHERE email = ?1;
		DELETE FROM invitations WHERE email = ?1`, email)
}

// IsBarred reports whether an address in lower case has had an account removed or an invitation withdrawn. From then
// on only an invitation gives it an account, whatever its domain.
func (s *Store) IsBarred(ctx context.Context, email string) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT EXISTS (SELECT 1 FROM barred_addresses WHERE email = ?)`, email)
}

// These run in the transaction that saves or deletes an account.

// Bar bars an address, and ends its invitation or password link, if it has one.
func Bar(tx dbx.Builder, email string) error {
	return execFor(tx, strings.ToLower(email), `INSERT OR IGNORE INTO barred_addresses VALUES ({:email})`,
		`DELETE FROM invitations WHERE email = {:email}`)
}

// WithdrawLinksBy ends the invitations and the password links that an admin made, and bars their addresses.
func WithdrawLinksBy(tx dbx.Builder, email string) error {
	const theirs = ` FROM invitations WHERE invited_by = {:email}`
	return execFor(tx, email, `INSERT OR IGNORE INTO barred_addresses SELECT email`+theirs, `DELETE`+theirs)
}

// WithdrawPasswordLink ends the password link for an address, and leaves an invitation.
func WithdrawPasswordLink(tx dbx.Builder, email string) error {
	return execFor(tx, email, `DELETE FROM invitations WHERE email = lower({:email}) AND role = ''`)
}

func execFor(tx dbx.Builder, email string, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.NewQuery(statement).Bind(dbx.Params{"email": email}).Execute(); err != nil {
			return err
		}
	}
	return nil
}
