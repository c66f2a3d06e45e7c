package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// TokenPrefix begins every token, which tells it from an account's session.
const TokenPrefix = "onceover_"

// ErrTokenName reports that a working token has the name already.
var ErrTokenName = errors.New("another token has this name")

// Token lets a program in. Its text is not stored.
type Token struct {
	ID, Name string
	Admin    bool
	// Bodies lets it read payloads with their secrets. An admin token always may.
	Bodies    bool
	Scope     Scope
	CreatedBy string // an admin's address; empty for the command
	CreatedAt time.Time
	// These are zero for never.
	ExpiresAt, UsedAt, RevokedAt time.Time

	hash string
}

// Expired reports whether its time has run out.
func (t Token) Expired(now time.Time) bool { return !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt) }

// Works reports whether it is neither revoked nor expired.
func (t Token) Works(now time.Time) bool { return t.RevokedAt.IsZero() && !t.Expired(now) }

const tokenColumns = `id, hash, name, admin, bodies, sources, created_by, created_at, expires_at, used_at, revoked_at`

func (t *Token) columns() []any {
	return []any{&t.ID, &t.hash, &t.Name, &t.Admin, &t.Bodies, &t.Scope, &t.CreatedBy,
		when{&t.CreatedAt}, when{&t.ExpiresAt}, when{&t.UsedAt}, when{&t.RevokedAt}}
}

const tokensSQL = `SELECT ` + tokenColumns + ` FROM tokens ORDER BY created_at DESC`

// Tokens returns every token, newest first, also those that no longer work.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return all(ctx, s.reader, (*Token).columns, tokensSQL)
}

// Token returns the token with this text, whether it works or not.
func (s *Store) Token(ctx context.Context, text string) (Token, error) {
	return one(ctx, s.reader, (*Token).columns, `SELECT `+tokenColumns+` FROM tokens WHERE hash = ?`, tokenHash(text))
}

// TokenByID returns a token, whether it works or not.
func (s *Store) TokenByID(ctx context.Context, id string) (Token, error) {
	return one(ctx, s.reader, (*Token).columns, `SELECT `+tokenColumns+` FROM tokens WHERE id = ?`, id)
}

// AddToken stores a new token. It returns its text, which cannot be had again.
func (s *Store) AddToken(t Token) (text string, err error) {
	text = TokenPrefix + rand.Text()
	t.ID = strings.ToLower(rand.Text()[:15])
	t.hash = tokenHash(text)
	t.CreatedAt = s.Clock.Now()
	t.Bodies = t.Bodies || t.Admin
	return text, s.write(func(tx *sql.Tx) error {
		others, err := all(context.Background(), tx, (*Token).columns, tokensSQL)
		if err != nil {
			return err
		}
		for _, other := range others {
			if other.Works(t.CreatedAt) && strings.EqualFold(other.Name, t.Name) {
				return ErrTokenName
			}
		}
		return putToken(tx, t)
	})
}

func putToken(tx *sql.Tx, t Token) error {
	_, err := tx.Exec(`REPLACE INTO tokens (`+tokenColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, t.hash, t.Name, t.Admin, t.Bodies, t.Scope, t.CreatedBy,
		millis(t.CreatedAt), millis(t.ExpiresAt), millis(t.UsedAt), millis(t.RevokedAt))
	return err
}

// RevokeToken ends a token for good. It is ErrNotFound if the token is revoked already.
func (s *Store) RevokeToken(id string) error {
	return s.execFound(`UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at = 0`, millis(s.Clock.Now()), id)
}

// NoteTokenUse records that a token has just been used.
func (s *Store) NoteTokenUse(id string) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE tokens SET used_at = ? WHERE id = ?`, millis(s.Clock.Now()), id)
		return err
	})
}
