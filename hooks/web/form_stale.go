package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/operate/settings"
	"onceover/views"
)

// SavedAt is a field that is on no page. Set it to when a record was saved, and a change to what its form does not
// show, such as a secret, makes the form stale too.
const SavedAt = "saved_at"

// Stale returns nil unless the saved values have changed since the posted form was opened. Then it returns the form to
// show instead of saving: it has the others' changes and all that was typed, and says where the two differ.
// The fields named in together are merged as one.
func Stale(e *core.RequestEvent, saved url.Values, together ...string) *views.Form {
	posted := e.Request.PostForm
	if posted.Get(views.VersionField) == "" {
		return nil // a script's
	}
	opened := views.HashesIn(posted.Get(views.VersionField))
	changedIn := func(values url.Values) func(string) bool {
		return func(name string) bool { return views.HashOf(values[name]) != opened.Get(name) }
	}
	names := slices.Concat(slices.Collect(maps.Keys(saved)), slices.Collect(maps.Keys(opened)))
	slices.Sort(names)
	theirs := slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !changedIn(saved)(name) })
	if len(theirs) == 0 {
		return nil
	}

	merged := maps.Clone(posted)
	merged.Set(views.VersionField, views.VersionOf(saved))
	problem := []string{"Nothing was saved, because this was changed after you opened the form."}
	for _, name := range theirs {
		group := []string{name}
		if slices.Contains(together, name) {
			group = together
		}
		label := "“" + strings.ReplaceAll(settings.Label(name), "_", " ") + "”"
		switch {
		case name == SavedAt, views.HashOf(posted[name]) == views.HashOf(saved[name]):
		case slices.ContainsFunc(group, changedIn(posted)):
			now := cmp.Or(payload.Line(strings.Join(saved[name], ", "), 200), "empty")
			problem = append(problem, label+" is now “"+now+"”, which saving again replaces with yours.")
		default:
			merged[name] = saved[name]
			problem = append(problem, "The form now has the change to "+label+".")
		}
	}
	problem = append(problem, "What you typed is kept: check it, and save again.")
	return &views.Form{Values: merged, Stale: true, Problem: strings.Join(problem, " ")}
}
