package web

import (
	"crypto/sha256"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"
)

// A form that is refused comes back with its typed secrets sealed: the page cannot show them, and the next
// save has them.

const sealedPrefix = "onceover-sealed:"

func sealKey(e *core.RequestEvent) string {
	key := sha256.Sum256([]byte("forms\n" + e.Auth.TokenKey() + e.Auth.Collection().AuthToken.Secret))
	return string(key[:])
}

func seal(e *core.RequestEvent, secret string) string {
	sealed, _ := security.Encrypt([]byte(secret), sealKey(e)) // the key has the right length
	return sealedPrefix + sealed
}

// unseal is the middleware that gives a handler the secrets as they were typed.
func unseal(e *core.RequestEvent) error {
	const shortest = 40 // a nonce and a tag, in base64
	for _, values := range e.Request.PostForm {
		for i, value := range values {
			before, sealed, found := strings.Cut(value, sealedPrefix)
			if !found {
				continue
			}
			var secret []byte
			if before == "" && len(sealed) >= shortest {
				secret, _ = security.Decrypt(sealed, sealKey(e)) // nil if it was changed
			}
			if secret == nil {
				return e.BadRequestError("Nothing was saved, because a secret in the form was changed in part. Go back, empty its field and paste it again.", nil)
			}
			values[i] = string(secret)
		}
	}
	return e.Next()
}
