package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/access/token"
	"onceover/hooks/event/payload"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// maxProblems are enough to work on, and bound the work on a file that is all wrong.
const maxProblems = 50

// What is done to a record.
const (
	created  = "create"
	updated  = "update"
	deleted  = "delete"
	archived = "archive"
)

// outcome is what applying a file does, or would do. With problems, it is nothing.
type outcome struct {
	Changes  []change  `json:"changes,omitempty"`
	Problems []problem `json:"problems,omitempty"`
	Notes    []problem `json:"notes,omitempty"`
	// Unset are the variables in whose place a saved secret was kept.
	Unset []string `json:"unset,omitempty"`
	// Unlisted are the records that the file does not have, and that stay.
	Unlisted []string `json:"unlisted,omitempty"`
}

type change struct {
	Action string       `json:"action"`
	Record string       `json:"record"` // "source stripe"
	Fields []difference `json:"fields,omitempty"`
}

type difference struct {
	Field string `json:"field"`
	Old   string `json:"old,omitempty"`
	New   string `json:"new,omitempty"`
}

// run is one pass over a file, in a transaction.
type run struct {
	*inventory
	outcome
	vars  variables
	prune bool
	// same holds the entries that the rehearsal found to change nothing, by title.
	same map[string]bool
	// named holds the ids of the sources that entries belong to. Pruning one would take those entries with it.
	named map[string]bool
}

var errRehearsed = errors.New("undo the transaction")

// apply first saves everything and undoes it, since only a record's own rules know what a value
// is normalised to. It then saves only what differs, so that the rest keeps its times and is in no audit.
func apply(in *inventory, f file, r request) (result outcome, err error) {
	same := map[string]bool{}
	pass := func(keep bool) error {
		err := in.app.RunInTransaction(func(tx core.App) error {
			this := run{inventory: newInventory(tx, in.scope, in.fixedToken), vars: r.Variables, prune: r.Prune, same: same, named: map[string]bool{}}
			err := this.all(f)
			result = this.outcome
			if len(result.Problems) > 0 {
				result = outcome{Problems: result.Problems}
			}
			if err == nil && (!keep || len(result.Problems) > 0) {
				return errRehearsed
			}
			return err
		})
		if errors.Is(err, errRehearsed) {
			return nil
		}
		return err
	}
	if err = pass(false); err == nil && !r.DryRun && len(result.Changes) > 0 {
		err = pass(true)
	}
	slices.SortStableFunc(result.Problems, func(a, b problem) int { return cmp.Compare(a.Line, b.Line) })
	return result, err
}

func (r *run) all(f file) error {
	unlisted := map[string]map[string]*core.Record{}
	for _, k := range kinds {
		collection, saved, err := r.load(k)
		if err != nil {
			return err
		}
		lines := map[string]int{}
		for _, entry := range f[k.section] {
			key, failure := r.keyOf(k, entry)
			id, title := identity(key), payload.Line(k.noun+" "+strings.Join(key, " "), 120)
			if failure == nil && lines[id] != 0 {
				failure = problemAt(entry.line, "it is there twice, first at line %d", lines[id])
			}
			r.refuse(title, failure)
			if failure != nil || len(r.Problems) >= maxProblems {
				continue
			}
			lines[id] = entry.line
			if err := r.save(k, title, cmp.Or(saved[id], core.NewRecord(collection)), entry); err != nil {
				return fmt.Errorf("save %s: %w", title, err)
			}
			delete(saved, id)
		}
		if k.section == "sources" && len(r.Problems) > 0 {
			return nil // whatever names such a source would be refused as well
		}
		if _, there := f[k.section]; there {
			unlisted[k.section] = saved
		}
	}
	for _, k := range slices.Backward(kinds) {
		for _, id := range slices.Sorted(maps.Keys(unlisted[k.section])) {
			if err := r.drop(k.noun+" "+id, unlisted[k.section][id]); err != nil {
				return fmt.Errorf("remove %s %s: %w", k.noun, id, err)
			}
		}
	}
	return nil
}

func (r *run) keyOf(k kind, entry value) (key []string, _ *problem) {
	for _, name := range k.key {
		v, _ := entry.get(name)
		text, failure := r.vars.expand(v)
		if failure != nil {
			return nil, failure
		}
		text = payload.Line(text, 400)
		if text == "" {
			return nil, problemAt(v.line, "it needs a %s, by which it is found again", name)
		}
		key = append(key, text)
	}
	return key, nil
}

func (r *run) save(k kind, title string, row *core.Record, entry value) error {
	action, before := created, []setting(nil)
	if !row.IsNew() {
		action, before = updated, r.settings(k, row)
	}
	if !(filling{r, title, row, before}).fill(k, entry) {
		return nil
	}
	if !token.Within(r.scope, row) {
		r.refuse(title, problemAt(entry.line, "this token is limited to some sources, and can change only what belongs to them"))
		return nil
	}
	if action == updated && (r.same[title] || len(differences(before, r.settings(k, row), entry)) == 0) {
		return nil
	}
	err := r.app.Save(row)
	if field, message, refused := record.Problem(err); refused {
		r.refuse(title, problemAt(lineOf(entry, field, message), "%s: %s", field, message))
		return nil
	}
	r.remember(row)
	fields := differences(before, r.settings(k, row), entry)
	r.same[title] = len(fields) == 0
	if len(fields) > 0 {
		fields = slices.DeleteFunc(fields, func(d difference) bool { return action == created && slices.Contains(k.key, d.Field) })
		r.Changes = append(r.Changes, change{action, title, fields})
	}
	return err
}

// drop deals with a record that the file does not have. A source's events outlive it, so it is then archived.
func (r *run) drop(title string, record *core.Record) (err error) {
	isSource, used := record.Collection().Name == "sources", false
	switch {
	case len(r.Problems) > 0, r.named[record.Id], isSource && (record.GetString("slug") == store.DefaultSlug || record.GetBool("archived")):
		return nil
	case !r.prune:
		r.Unlisted = append(r.Unlisted, title)
		return nil
	case isSource:
		if used, err = source.HasEvents(r.app, record); err != nil {
			return err
		}
	}
	action := deleted
	if used {
		record.Set("archived", true)
		action, err = archived, r.app.Save(record)
	} else {
		err = r.app.Delete(record)
	}
	if refusal, refused := errors.AsType[*router.ApiError](err); refused {
		r.refuse(title, problemAt(1, "it is not in the file, and cannot be deleted. %s", refusal.Message))
		return nil
	}
	r.Changes = append(r.Changes, change{Action: action, Record: title})
	return err
}

func (r *run) refuse(title string, p *problem) {
	if p != nil && len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, problem{p.Line, title + ": " + r.vars.conceal(p.Message)})
	}
}

func (r *run) note(line int, message string) { r.Notes = append(r.Notes, problem{line, message}) }
