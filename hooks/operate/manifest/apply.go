package manifest

import (
	"cmp"
	"context"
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

// run is one pass over a file, in a transaction.
type run struct {
	*inventory
	Outcome
	vars  variables
	prune bool
	// same holds the entries that the first pass found to change nothing, by title.
	same map[string]bool
	// named holds the ids of the sources that entries belong to. Pruning one would take those entries with it.
	named map[string]bool
}

var errRollBack = errors.New("roll the transaction back")

// Apply makes the configuration match a file, wholly or not at all. What is wrong with the file is in the Outcome.
//
// It first saves everything and rolls that back, since only a record's own rules know what a value is normalised
// to. It then saves only what differs, so that the rest keeps its times and is in no audit entry.
func (in Inbox) Apply(ctx context.Context, r Request) (Outcome, error) {
	f, problem := parse([]byte(r.YAML))
	if problem != nil {
		return Outcome{Problems: []Problem{*problem}}, nil
	}
	release := in.Settings.Hold()
	defer release()
	same := map[string]bool{}
	result, err := in.pass(ctx, f, r, same, false)
	if err != nil || r.DryRun || len(result.Changes) == 0 {
		return result, err
	}
	return in.pass(ctx, f, r, same, true)
}

func (in Inbox) pass(ctx context.Context, f file, r Request, same map[string]bool, commit bool) (Outcome, error) {
	this := run{vars: r.Variables, prune: r.Prune, same: same, named: map[string]bool{}}
	err := in.App.RunInTransaction(func(tx core.App) error {
		in.App = tx
		this.inventory = newInventory(in)
		if err := this.all(f); err != nil {
			return err
		}
		if err := this.applySettings(ctx, f[settingsSection]); err != nil {
			return err
		}
		if !commit || len(this.Problems) > 0 {
			return errRollBack
		}
		return nil
	})
	if err != nil && !errors.Is(err, errRollBack) {
		return Outcome{}, err
	}
	if len(this.Problems) > 0 {
		slices.SortStableFunc(this.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		return Outcome{Problems: this.Problems}, nil
	}
	return this.Outcome, nil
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
			id := identity(key)
			title := payload.Line(k.noun+" "+strings.Join(key, " "), 120)
			if failure == nil && lines[id] != 0 {
				failure = problemAt(entry.line, "it is there twice, first at line %d", lines[id])
			}
			r.refuse(title, failure)
			if failure != nil || len(r.Problems) >= maxProblems {
				continue
			}
			lines[id] = entry.line
			row := cmp.Or(saved[id], core.NewRecord(collection))
			if err := r.save(k, title, row, entry); err != nil {
				return fmt.Errorf("save %s: %w", title, err)
			}
			r.Owned.records = append(r.Owned.records, row.Id)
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

func (r *run) keyOf(k kind, entry value) (key []string, _ *Problem) {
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
	action := Created
	var before []setting
	if !row.IsNew() {
		action = Updated
		before = r.settings(k, row)
	}
	filled := filler{r, title, row, before}.fill(k, entry)
	if !filled {
		return nil
	}
	if !token.Within(r.Scope, row) {
		r.refuse(title, problemAt(entry.line, "this token is limited to some sources, and can change only what belongs to them"))
		return nil
	}
	if action == Updated && (r.same[title] || len(differences(before, r.settings(k, row), entry)) == 0) {
		return nil
	}
	err := r.App.Save(row)
	if field, message, refused := record.Problem(err); refused {
		r.refuse(title, problemAt(lineOf(entry, field, message), "%s: %s", field, message))
		return nil
	}
	r.remember(row)
	fields := differences(before, r.settings(k, row), entry)
	r.same[title] = len(fields) == 0
	if len(fields) > 0 {
		inTitle := func(d Difference) bool { return action == Created && slices.Contains(k.key, d.Field) }
		fields = slices.DeleteFunc(fields, inTitle)
		r.Changes = append(r.Changes, Change{action, title, fields})
	}
	return err
}

// drop deals with a record that the file does not have. A source's events outlive it, so it is then archived.
func (r *run) drop(title string, row *core.Record) (err error) {
	isSource := row.Collection().Name == "sources"
	stays := isSource && (row.GetString("slug") == store.DefaultSlug || row.GetBool("archived"))
	if stays || r.named[row.Id] || len(r.Problems) > 0 {
		return nil
	}
	if !r.prune {
		r.Unlisted = append(r.Unlisted, title)
		return nil
	}
	var hasEvents bool
	if isSource {
		if hasEvents, err = source.HasEvents(r.App, row); err != nil {
			return err
		}
	}
	action := Deleted
	if hasEvents {
		action = Archived
		row.Set("archived", true)
		err = r.App.Save(row)
	} else {
		err = r.App.Delete(row)
	}
	if refusal, refused := errors.AsType[*router.ApiError](err); refused {
		r.refuse(title, problemAt(1, "it is not in the file, and cannot be deleted. %s", refusal.Message))
		return nil
	}
	r.Changes = append(r.Changes, Change{Action: action, Record: title})
	return err
}

func (r *run) refuse(title string, p *Problem) {
	if p != nil && len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, Problem{p.Line, title + ": " + r.vars.conceal(p.Message)})
	}
}

func (r *run) note(line int, message string) { r.Notes = append(r.Notes, Problem{line, message}) }
