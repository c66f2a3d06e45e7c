package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/google/uuid"
)

// AuditKind groups the entries of the audit trail.
type AuditKind string

// The kinds of entry.
const (
	AuditChange  AuditKind = "change"
	AuditErase   AuditKind = "erase"
	AuditExport  AuditKind = "export"
	AuditRestore AuditKind = "restore"
	AuditForward AuditKind = "forward"
	AuditAccess  AuditKind = "access"
	AuditSignIn  AuditKind = "sign-in"
)

// The ways in which something is done.
const (
	ViaPage      = "page"
	ViaDashboard = "dashboard"
	ViaAPI       = "API"
	ViaToken     = "token"
	ViaCommand   = "command"
	ViaServer    = "server"
	ViaFile      = "file" // the one that the server applies at its start
)

// AuditEntry is one thing that someone did. It never holds a secret or an event's content.
type AuditEntry struct {
	ID string
	At time.Time
	// Who is an account's address, a token's name or a file's path. A command and the server have none.
	Who, Via, Address string
	Kind              AuditKind
	// Action and Subject read as one line: "Erased the event" "a1b2 from Shop".
	Action, Subject string
	Link            string // the subject's page, if it has one
	Detail          string
}

const auditColumns = `id, at, who, via, address, kind, action, subject, link, detail`

func (a *AuditEntry) columns() []any {
	return []any{&a.ID, when{&a.At}, &a.Who, &a.Via, &a.Address, &a.Kind, &a.Action, &a.Subject, &a.Link, &a.Detail}
}

// AddAudit appends entries. One with no id is stamped; one that is there already is passed over.
func (s *Store) AddAudit(entries ...AuditEntry) error {
	return s.write(func(tx *sql.Tx) error {
		for _, a := range entries {
			if a.ID == "" {
				a.ID = uuid.Must(uuid.NewV7()).String()
				a.At = s.Clock.Now()
			}
			_, err := tx.Exec(`INSERT OR IGNORE INTO audit (`+auditColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				a.ID, millis(a.At), a.Who, a.Via, a.Address, a.Kind, a.Action, a.Subject, a.Link, a.Detail)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// AuditFilter narrows the trail. Its zero value is all of it.
type AuditFilter struct {
	Kind   AuditKind
	Text   string // anywhere in an entry, with ASCII letters in any case
	Before string // an entry's id
}

// Audit returns at most n entries, newest first.
func (s *Store) Audit(ctx context.Context, f AuditFilter, n int) ([]AuditEntry, error) {
	ofKind := `?2 = ''`
	if f.Kind != "" {
		ofKind = `kind = ?2`
	}
	return all(ctx, s.reader, (*AuditEntry).columns, `SELECT `+auditColumns+` FROM audit WHERE id < ?1 AND `+ofKind+`
		AND instr(lower(concat_ws(' ', who, via, address, action, subject, detail, link)), lower(?3))
		ORDER BY id DESC LIMIT ?4`,
		cmp.Or(f.Before, "z"), f.Kind, f.Text, n)
}

// EachAudit passes all that matches to do, in batches that keep each read short.
func (s *Store) EachAudit(ctx context.Context, f AuditFilter, do func(...AuditEntry) error) error {
	for {
		entries, err := s.Audit(ctx, f, 1000)
		if err != nil || len(entries) == 0 {
			return err
		}
		if err := do(entries...); err != nil {
			return err
		}
		f.Before = entries[len(entries)-1].ID
	}
}
