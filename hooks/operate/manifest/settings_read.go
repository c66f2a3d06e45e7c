package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// settingGroups returns the groups that a file has. One with nothing under it, as when its lines are
// commented out, is not there.
func settingGroups(section value) (found []value, _ *Problem) {
	if section.shape != object && section.shape != nothing {
		return nil, problemAt(section.line, "settings must have groups such as model: and mail:, with no dashes")
	}
	if failure := checkNames(section, "", groups); failure != nil {
		return nil, failure
	}
	for _, group := range section.parts {
		if failure := checkGroup(group, group.name); failure != nil {
			return nil, failure
		}
		if group.shape == object {
			found = append(found, group)
		}
	}
	return found, nil
}

// checkGroup refuses a name that is no setting, in a group and in its parts.
func checkGroup(group value, path string) *Problem {
	if group.shape != object && group.shape != nothing {
		return problemAt(group.line, "%s must have fields, each written as name: value", path)
	}
	var names []string
	for _, f := range fieldsUnder(path) {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.path, path+"."), ".")
		names = append(names, name)
	}
	if failure := checkNames(group, "."+path, slices.Compact(names)); failure != nil {
		return failure
	}
	for _, part := range group.parts {
		inner := path + "." + part.name
		if len(fieldsUnder(inner)) == 0 {
			continue
		}
		if failure := checkGroup(part, inner); failure != nil {
			return failure
		}
	}
	return nil
}

func checkNames(v value, suffix string, names []string) *Problem {
	if failure := normaliseNames(v); failure != nil {
		return failure
	}
	for _, part := range v.parts {
		if !slices.Contains(names, part.name) {
			return problemAt(part.line, "%s is not part of settings%s; there are %s",
				quoted(part.name), suffix, strings.Join(names, ", "))
		}
	}
	return nil
}

// at returns the piece with a path. One that is not there has the line of the nearest that is.
func (v value) at(path string) (_ value, given bool) {
	for name := range strings.SplitSeq(path, ".") {
		v, given = v.get(name)
	}
	return v, given
}

// read works out what the file wants a field to be.
func (s *settingsRun) read(f settingField) {
	v, given := s.section.at(f.path)
	saved := s.before[f.path]
	if f.variable != "" && !f.sticky && s.Settings.ByVariable(f.variable) {
		if given {
			s.note(v.line, f.variable+" on the server decides "+f.path+", so this line has no effect")
		}
		return
	}
	if f.variable != "" && (given || !f.sticky) {
		s.Owned.Settings = append(s.Owned.Settings, f.variable)
	}
	if !given && f.sticky || f.hides(saved) && s.keepsSaved(v) {
		s.kept[f.path] = true
		return
	}
	text, failure := s.valueOf(f, v, given)
	s.refuse(settingsSection, failure)
	s.wanted[f.path] = cmp.Or(text, f.standard)
}

func (s *settingsRun) valueOf(f settingField, v value, given bool) (string, *Problem) {
	if !given {
		return "", nil
	}
	v.name = f.path // for messages
	if f.is == listType {
		return s.listOf(v)
	}
	isSecret := f.sticky || f.hides(v.text) && !v.hasVariable()
	text, failure := s.scalar(f.path, isSecret, v)
	if failure != nil || isSecret {
		return text, failure
	}
	text = strings.TrimSpace(text)
	switch {
	case f.is == flagType:
		on, failure := trueOrFalse(v, text)
		return flagText(on), failure
	case f.is == numberType && text != "":
		return wholeNumber(v, text)
	}
	return text, nil
}

// listOf takes a list, or a text with commas. So may each variable in it be.
func (s *settingsRun) listOf(v value) (string, *Problem) {
	pieces := []value{v}
	if v.shape == list {
		pieces = v.parts
	}
	var items []string
	for _, piece := range pieces {
		text, failure := s.scalar(v.name, false, piece)
		if failure != nil {
			return "", failure
		}
		for _, item := range asList(value{shape: scalar, text: text}).parts {
			items = append(items, item.text)
		}
	}
	return strings.Join(items, listSeparator), nil
}

// checkKept keeps a saved secret from going somewhere that it was not given for.
func (s *settingsRun) checkKept(f settingField) {
	moved := f.sentTo != "" && s.wanted[f.sentTo] != s.before[f.sentTo]
	switch {
	case !moved || !s.kept[f.path] || s.before[f.path] == "":
	case s.wanted[f.sentTo] == "":
		s.wanted[f.path] = ""
	default:
		s.refuseAgain(f.path, f.sentTo)
	}
}

func (s *settingsRun) refuseAgain(path, sentTo string) {
	s.refuseAt(path, path+" must be given again, because "+sentTo+` has changed; write ${NAME} and set that variable, or "" for none`)
}
