// Package manifest is the configuration as a YAML file. Applying one saves ordinary records, so a file meets the
// same rules as a page does. [Read] a file, and pass it to [Inbox.Apply].
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"onceover/hooks/insight/digest"
	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/variable"
	"onceover/hooks/store"
)

// Path is the route by which the commands reach an inbox.
const Path = "/configuration"

// MaxRequest bounds a Request in JSON, where the file is escaped and has its variables beside it.
const MaxRequest = 8 * maxBytes

// Inbox is the configuration that is exported or changed.
type Inbox struct {
	// App is a request's, or one from audit.Watch, so that the changes are in the audit trail.
	App core.App
	// Scope leaves out what belongs to other sources.
	Scope store.Scope
	// FixedToken says that a variable of the server sets the default source's secret.
	FixedToken bool

	Store    *store.Store
	Settings *settings.Service
	Digests  *digest.Service
}

// Document is a file's text.
type Document struct {
	YAML string `json:"yaml"`
}

// Request is a file to apply.
type Request struct {
	Document
	// Variables are the values for its ${NAME}s.
	Variables map[string]string `json:"variables"`
	DryRun    bool              `json:"dry_run"`
	// Prune deletes what the file's sections do not list.
	Prune bool `json:"prune"`
}

// Read reads a file and looks up the variables that it names in the environment. name is for errors.
func Read(name string, file io.Reader) (Request, error) {
	// A byte order mark is followed, since PowerShell's > writes UTF-16.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return Request{}, fmt.Errorf("read %s: %w", name, err)
	}
	sections, problem := parse(text)
	if problem != nil {
		return Request{}, Outcome{Problems: []Problem{*problem}}.Err(name)
	}
	lookup := func(name string) (string, bool) {
		text, set, failure := variable.Lookup(name)
		err = cmp.Or(err, failure)
		return text, set
	}
	vars := variables{}
	for _, entries := range sections {
		vars.find(value{parts: entries}, lookup)
	}
	return Request{Document: Document{string(text)}, Variables: vars}, err
}

// What is done to a record: the values of [Change.Action].
const (
	Created  = "create"
	Updated  = "update"
	Deleted  = "delete"
	Archived = "archive"
)

// Outcome is what applying a file does, or would do. With problems, it is nothing.
type Outcome struct {
	Changes  []Change  `json:"changes,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	Notes    []Problem `json:"notes,omitempty"`
	// Unset are the variables in whose place a saved secret was kept.
	Unset []string `json:"unset,omitempty"`
	// Unlisted are the records that the file does not have, and that stay.
	Unlisted []string `json:"unlisted,omitempty"`
	// Owned is what the file decides.
	Owned Owned `json:"-"`
}

// Err gives the problems as an error with a line for each, or nil if there are none. name is the file's.
func (o Outcome) Err(name string) error {
	if len(o.Problems) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, p := range o.Problems {
		fmt.Fprintf(&lines, "\n%s, line %d: %s", name, p.Line, p.Message)
	}
	return errors.New("nothing was changed:" + lines.String())
}

// Change is what is done to one record.
type Change struct {
	Action string       `json:"action"`
	Record string       `json:"record"` // "source stripe"
	Fields []Difference `json:"fields,omitempty"`
}

// Difference is one field of a Change. It shows neither a secret nor what a variable gave.
type Difference struct {
	Field string `json:"field"`
	Old   string `json:"old,omitempty"`
	New   string `json:"new,omitempty"`
}
