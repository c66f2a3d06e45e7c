package token

import (
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/variable"
	"onceover/hooks/store"
)

// AdminVariable holds an admin token, and is also that token's name.
const AdminVariable = "ONCEOVER_ADMIN_TOKEN"

const minAdminText = 32

// CheckAdminText refuses a value for [AdminVariable] that could be guessed, or not be sent in a header.
func CheckAdminText(text string) error {
	if len(text) < minAdminText || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return variable.Invalid(AdminVariable, "must be at least 32 ASCII characters with no spaces; openssl rand -hex 32 makes one")
	}
	return nil
}

// FromVariable is the token that [AdminVariable] sets. It exists only in memory, so it is in no backup or
// replica, and ends when the variable is unset. A nil one lets nobody in.
type FromVariable struct {
	hash   [sha256.Size]byte
	usedAt atomic.Pointer[time.Time]
}

// NewFromVariable returns nil for an empty text.
func NewFromVariable(text string) *FromVariable {
	if text == "" {
		return nil
	}
	return &FromVariable{hash: sha256.Sum256([]byte(text))}
}

// Token describes it. Its last use is the last since the start.
func (v *FromVariable) Token() store.Token {
	t := store.Token{ID: "variable", Name: AdminVariable, Admin: true, Bodies: true, Scope: store.AllSources()}
	if at := v.usedAt.Load(); at != nil {
		t.UsedAt = *at
	}
	return t
}

func (v *FromVariable) matches(text string) bool {
	if v == nil {
		return false
	}
	hash := sha256.Sum256([]byte(text))
	return subtle.ConstantTimeCompare(hash[:], v.hash[:]) == 1
}
