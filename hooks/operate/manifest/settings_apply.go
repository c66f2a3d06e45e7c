package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/variable"
)

// settingsRun applies the section settings, as part of a pass.
type settingsRun struct {
	*run
	section        value
	before, wanted settingValues
	// kept holds the paths of the secrets that stay as they are saved.
	kept map[string]bool
	// keyMoved says that the model's key is the same, but is now for the endpoint that a variable gives.
	keyMoved bool
}

// savedSettings leaves out what the server's variables decide, but for a key, which may be for another endpoint.
func (in *inventory) savedSettings(ctx context.Context) (settingValues, error) {
	values, err := in.savedDigest(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the digest's settings: %w", err)
	}
	pocketBase, err := in.App.Settings().Clone() // a copy, since the dashboard may be saving them
	if err != nil {
		return nil, err
	}
	maps.Copy(values, pocketBaseValues(pocketBase))
	saved := in.Settings.Saved()
	for _, f := range settingFields {
		if f.variable != "" && (f.sticky || !in.Settings.ByVariable(f.variable)) {
			values[f.path] = saved[f.variable]
		}
		values[f.path] = cmp.Or(values[f.path], f.standard)
	}
	return values, nil
}

// applySettings comes after the records, since the digest names a destination.
func (r *run) applySettings(ctx context.Context, found []value) error {
	if len(found) == 0 {
		return nil
	}
	line := found[0].line
	if r.Scope.Limited() {
		r.refuse(settingsSection, problemAt(line, "this token is limited to some sources, and cannot change them"))
		return nil
	}
	before, err := r.savedSettings(ctx)
	if err != nil {
		return err
	}
	s := settingsRun{run: r, section: value{line: line, parts: found},
		before: before, wanted: maps.Clone(before), kept: map[string]bool{}}
	for _, group := range found {
		r.Owned.groups = append(r.Owned.groups, group.name)
		for _, f := range fieldsUnder(group.name) {
			s.read(f)
			s.checkKept(f)
		}
	}
	if len(r.Problems) > 0 {
		return nil
	}
	if err := errors.Join(s.saveNamed(ctx), s.saveDigest(ctx), s.savePocketBase()); err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	for _, group := range found {
		s.report(group.name)
	}
	s.warnOfPruning()
	return nil
}

func (s *settingsRun) has(group string) bool {
	_, given := s.section.get(group)
	return given
}

func (s *settingsRun) refuseAt(path, message string) {
	v, _ := s.section.at(path)
	s.refuse(settingsSection, problemAt(v.line, "%s", message))
}

// saveNamed saves the model, retention and alerts, by the rules of the settings page.
func (s *settingsRun) saveNamed(ctx context.Context) error {
	changes := settings.Changes{}
	for _, f := range settingFields {
		group, _, _ := strings.Cut(f.path, ".")
		_, given := s.section.at(f.path)
		if f.variable != "" && s.has(group) && !s.kept[f.path] && (given || s.before[f.path] != "") {
			changes[f.variable] = s.wanted[f.path]
		}
	}
	changed, err := s.Settings.SaveIn(ctx, s.App, changes)
	s.keyMoved = changed && !s.differsInAny(modelGroup, retentionGroup, alertsGroup)
	bad, refused := errors.AsType[variable.Error](err)
	switch {
	case errors.Is(err, settings.ErrKeyAgain):
		s.refuseAgain("model.key", "model.endpoint")
	case refused:
		s.refuseAt(pathOf(bad.Name), bad.Sentence(pathOf))
	default:
		return err
	}
	return nil
}

func (s *settingsRun) differsInAny(groups ...string) bool {
	for _, group := range groups {
		if s.wanted.differ(s.before, group) {
			return true
		}
	}
	return false
}

// report adds a group's differences to the outcome.
func (s *settingsRun) report(group string) {
	var fields []Difference
	for _, f := range fieldsUnder(group) {
		was := s.before[f.path]
		is := s.wanted[f.path]
		if was == is && (f.variable != settings.Key || !s.keyMoved) {
			continue
		}
		d := Difference{Field: strings.TrimPrefix(f.path, group+"."), Old: f.shown(was), New: f.shown(is)}
		if v, _ := s.section.at(f.path); v.hasVariable() {
			d.New = cmp.Or(v.text, hidden)
		}
		fields = append(fields, d)
	}
	if len(fields) > 0 {
		s.Changes = append(s.Changes, Change{Updated, settingsSection + " " + group, fields})
	}
}

// warnOfPruning stands for the question that the settings page asks.
func (s *settingsRun) warnOfPruning() {
	const path = "retention.days"
	was := s.before.number(path)
	is := s.wanted.number(path)
	if is > 0 && (was == 0 || is < was) {
		v, _ := s.section.at(path)
		s.note(v.line, "with this retention, older events lose their bodies at once, and for good")
	}
}

func (v settingValues) number(path string) int {
	n, _ := strconv.Atoi(v[path]) // it was checked when it was read, and empty is 0
	return n
}
