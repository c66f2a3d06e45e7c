package views

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
)

// VersionField names the hidden value that says what a form held when it was opened.
const VersionField = "version"

// VersionOf hashes each field of a form, so that the server can later tell who changed which.
func VersionOf(values url.Values) string {
	hashes := url.Values{"": {"v"}} // never empty, since a form without a version is not checked
	for name := range values {
		if hash := HashOf(values[name]); hash != "" {
			hashes.Set(name, hash)
		}
	}
	return base64.RawURLEncoding.EncodeToString([]byte(hashes.Encode()))
}

// HashesIn undoes [VersionOf]. What cannot be read is missing, and so counts as changed.
func HashesIn(version string) url.Values {
	text, _ := base64.RawURLEncoding.DecodeString(version)
	hashes, _ := url.ParseQuery(string(text))
	hashes.Del("")
	return hashes
}

// HashOf ignores what a browser changes of a field that nobody touched. It is "" for an empty field.
func HashOf(field []string) string {
	text := strings.Join(strings.Fields(strings.Join(field, " ")), " ")
	if text == "" {
		return ""
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", hash[:6])
}
