package sources

import (
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/receive/diagnose"
	"onceover/hooks/web"
	view "onceover/views/sources"
)

// pick applies a click on a field, written "option:name". A second click undoes it.
func pick(form url.Values) url.Values {
	option, name, _ := strings.Cut(form.Get("pick"), ":")
	switch option {
	case "id_paths", "id_headers":
		list := splitList(form.Get(option))
		if i := slices.IndexFunc(list, func(other string) bool { return view.SameField(option, other, name) }); i >= 0 {
			list = slices.Delete(list, i, i+1)
		} else {
			list = append(list, name)
		}
		form.Set(option, web.JoinList(list))
	case "type_path", "type_header", "batch_path":
		if view.SameField(option, form.Get(option), name) {
			name = ""
		}
		if option == "batch_path" {
			rebase(form, form.Get(option), name)
		} else {
			form.Del("type_path")
			form.Del("type_header")
		}
		form.Set(option, name)
	}
	return form
}

// rebase rewrites the picked paths for another batch, or for none, since in a batch they start at the item. One that
// leads outside the new batch is dropped.
func rebase(form url.Values, from, to string) {
	for _, option := range []string{"id_paths", "type_path"} {
		var paths []string
		for _, path := range splitList(form.Get(option)) {
			if from != "" {
				path = strings.TrimLeft(from+".0.", ".") + path
			}
			if inItem, inside := diagnose.InItemOf(to, path); to == "" {
				paths = append(paths, path)
			} else if inside && !slices.Contains(paths, inItem) {
				paths = append(paths, inItem)
			}
		}
		form.Set(option, web.JoinList(paths))
	}
}
