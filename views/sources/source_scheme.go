package sources

import (
	"cmp"
	"strings"

	"onceover/hooks/event/preset"
)

// describeCheck says in one line how a request is checked under these rules.
func describeCheck(o preset.Options) string {
	switch {
	case o.Check == "basic":
		return "The password of Basic authentication"
	case o.Check == "token" && o.Header == "":
		return "A bearer token, or ?token="
	case o.Check == "token":
		return "A token in " + o.Header
	}
	kind := "HMAC-" + strings.ToUpper(cmp.Or(o.Algorithm, "sha256"))
	if o.Check != "hmac" {
		kind = "Ed25519"
	}
	return kind + " of " + cmp.Or(o.SignedText, "the body") + ", as " + cmp.Or(o.Encoding, "hex") + " in " + o.Header
}
