package redact

import (
	"iter"
	"slices"

	"onceover/hooks/payload"
)

// Fields yields the leaves of a document that viewers may see, in one pass. Those
// under a secret key are left out, and a secret inside a text is [Hidden].
func Fields(doc payload.Doc) iter.Seq[payload.Field] {
	return func(yield func(payload.Field) bool) {
		var path []string // of the last leaf, up to and with its first secret key
		hidden := false
		for field := range doc.Fields() {
			shared := 0
			for shared < min(len(path), len(field.Path)) && path[shared] == field.Path[shared] {
				shared++
			}
			if hidden && shared == len(path) {
				continue
			}
			fresh := field.Path[shared:]
			secret := slices.IndexFunc(fresh, IsSecretKey)
			if hidden = secret >= 0; hidden {
				fresh = fresh[:secret+1]
			}
			path, field.Value = append(path[:shared], fresh...), HideSecrets(field.Value)
			if !hidden && !yield(field) {
				return
			}
		}
	}
}
