package settings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/variable"
	"onceover/hooks/store"
)

// Changes has new values by their settings' names. An empty one removes what was saved.
// A setting that is not among them stays as it is.
type Changes map[string]string

// ErrKeyAgain refuses a change of the endpoint that comes without a key.
var ErrKeyAgain = variable.Invalid(Key,
	"must be given again, because the endpoint has changed. If the new one needs no key, tick the box below it")

// Draft is the dry run of Save. It returns the settings that changes would give, or a [variable.Error].
func (s *Service) Draft(changes Changes) (Values, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, _, err := s.draft(s.lessByFile(changes))
	return v, err
}

func (s *Service) lessByFile(changes Changes) Changes {
	changes = maps.Clone(changes)
	maps.DeleteFunc(changes, func(name, _ string) bool { return s.ByFile(name) })
	return changes
}

// draft also returns all that would be saved.
func (s *Service) draft(changes Changes) (v Values, saved map[string]string, err error) {
	saved = maps.Clone(s.saved)
	for name, value := range changes {
		if s.variables[name] == "" || name == Key {
			saved[name] = value
		}
	}
	v, err = Resolve(s.variables, listOf(saved))
	_, keyGiven := changes[Key]
	if keyGiven {
		saved[keyEndpoint] = v.Model.Endpoint()
		v, err = Resolve(s.variables, listOf(saved))
	}
	if err == nil {
		err = v.Check()
	}
	if err == nil && !keyGiven && v.Model.APIKey == "" && s.current.Model.APIKey != "" {
		err = ErrKeyAgain
	}
	return v, saved, err
}

func listOf(saved map[string]string) (list []store.Setting) {
	for name, value := range saved {
		list = append(list, store.Setting{Name: name, Value: value})
	}
	return list
}

// Save checks the page's changes, stores them and puts them in force. It may return a [variable.Error].
func (s *Service) Save(ctx context.Context, changes Changes) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	v, saved, err := s.draft(s.lessByFile(changes))
	s.mu.Unlock()
	if err != nil {
		return err
	}
	if err := s.store.SaveSettings(listOf(saved)); err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	return s.putInForce(ctx, v, saved)
}

func (s *Service) putInForce(ctx context.Context, v Values, saved map[string]string) error {
	s.mu.Lock()
	before := s.saved
	s.saved = saved
	s.current = v
	s.problem = ""
	s.mu.Unlock()
	for _, section := range sections {
		if detail := describe(before, saved, section.names); detail != "" {
			audit.Record(ctx, s.store, store.AuditEntry{Kind: store.AuditChange, Action: section.action, Detail: detail})
		}
	}
	return s.Apply(v)
}

// describe lists those of the names that differ. Keys and URLs are secrets, so only two have their values told.
func describe(before, after map[string]string, names []string) string {
	var parts []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		was, is := before[name], after[name]
		switch {
		case was == is:
		case name == Model || name == Retention:
			parts = append(parts, name+": "+cmp.Or(was, "empty")+" → "+cmp.Or(is, "empty"))
		default:
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, " · ")
}
