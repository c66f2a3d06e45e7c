// Package redact is the one definition of a secret, and of personal data. Whatever
// shows, indexes or sends on the content of a payload goes through it. It does no I/O.
package redact

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"onceover/hooks/payload"
)

// Hidden is shown in place of a secret.
const Hidden = "(hidden)"

// SafeLine is [payload.Line] for text that viewers see: secrets inside it are [Hidden].
func SafeLine(text string, maxRunes int) string {
	// Reading past the cut recognises a secret that starts just before it.
	const lookAhead = 256
	return payload.Line(HideSecrets(payload.Line(text, maxRunes+lookAhead)), maxRunes)
}

// HideSecrets hides what text itself shows to be a secret: the private parts
// of links, keys with a well-known prefix, and the value in "password=…".
func HideSecrets(text string) string {
	return replaceWords(text, func(previous, word string) string {
		if strings.EqualFold(previous, "password:") || previous == "Bearer" && len(word) >= 16 {
			return Hidden
		}
		if strings.Contains(word, "://") {
			return hideInLink(word)
		}
		if at := secretValue(word); at > 0 {
			return word[:at] + Hidden
		}
		if start := strings.LastIndexAny(word[:min(len(word), 40)], `=:"'(`) + 1; len(word)-start >= 16 && keyPrefix.MatchString(word[start:]) {
			return word[:start] + Hidden
		}
		return word
	})
}

var keyPrefix = regexp.MustCompile(`^(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|shp(?:at|ss|ca|pa)_|` +
	`sk-[\w-]{30}|AIza|pdl_[a-z]{1,10}_|A[KS]IA[A-Z0-9]{16}|SG\.[\w-]{16}|eyJ[\w-]{8,200}\.eyJ)`)

// hideInLink hides a link's login, and cuts a query or fragment that holds a
// key, as Shopify's order links do.
func hideInLink(word string) string {
	scheme, rest, isLink := strings.Cut(word, "://")
	if !isLink {
		return word
	}
	if at := strings.IndexAny(rest, "?#"); at >= 0 && secretValue(rest[at:]) > 0 {
		rest = rest[:at+1] + Hidden
	}
	// A name alone, as in ssh://git@host, is no secret.
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 && strings.Contains(authority[:at], ":") {
		rest = Hidden + rest[at:]
	}
	if strings.HasPrefix(rest, "hooks.slack.com/") {
		rest = "hooks.slack.com/" + Hidden
	}
	return scheme + "://" + rest
}

// secretValue returns where the value of the first secret name=value pair starts, or 0.
func secretValue(word string) int {
	for at := 0; ; {
		equals := strings.IndexByte(word[at:], '=')
		if equals < 0 {
			return 0
		}
		name := word[at : at+equals]
		name = name[strings.LastIndexAny(name, "?#&;")+1:]
		if unescaped, err := url.QueryUnescape(name); err == nil {
			name = unescaped
		}
		// Base64's padding ends a word, and is no pair.
		if at += equals + 1; at < len(word) && word[at] != '=' && len(name) > 1 && len(name) <= 64 && (name == "key" || IsSecretKey(name)) {
			return at
		}
	}
}

// replaceWords keeps the spacing, and returns text itself when no word changes.
func replaceWords(text string, replace func(previous, word string) string) string {
	var out strings.Builder
	previous, copied, at := "", 0, 0
	for word := range strings.FieldsSeq(text) {
		at = len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		if replaced := replace(previous, word); replaced != word {
			out.WriteString(text[copied:at])
			out.WriteString(replaced)
			copied = at + len(word)
		}
		previous, at = word, at+len(word)
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// IsSecretKey reports whether a key names a credential, in any spelling:
// password, token, client_secret, apiKey, X-Api-Key, card[cvc] and the like.
// It errs towards hiding.
func IsSecretKey(key string) bool {
	letters := make([]byte, 0, 64)
	lastWord := 0
	for i := range len(key) {
		c := key[i] | 0x20
		if c < 'a' || c > 'z' {
			continue
		}
		if i > 0 && startsWord(key[i-1], key[i]) {
			lastWord = len(letters)
		}
		letters = append(letters, c)
	}
	// These are too short to look for inside other words.
	switch string(letters[lastWord:]) {
	case "pass", "pw", "pwd", "pin", "otp", "totp", "cvv", "cvc", "ssn", "jwt", "auth", "bearer", "sig", "hmac", "dsn":
		return true
	}
	name := string(letters)
	for _, part := range [...]string{
		"password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "authorization",
		"cookie", "signature", "apikey", "accesskey", "privatekey", "signingkey", "encryptionkey", "licensekey",
		"authkey", "sessionkey", "masterkey", "cardnumber", "securitycode", "verificationcode", "connectionstring",
		"responseurl", "webhookurl", // Whoever has one of these can post to a chat.
	} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

func startsWord(previous, c byte) bool {
	afterLower := previous >= 'a' && previous <= 'z'
	afterUpper := previous >= 'A' && previous <= 'Z'
	return !afterLower && !afterUpper || afterLower && c <= 'Z'
}
