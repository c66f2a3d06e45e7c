package redact

import "strings"

// secretParts make a key a secret's wherever they are in it. They are indexed by
// their first two letters, so that most keys are compared with none. thirdLetters has a bit for what may follow those.
var secretParts, thirdLetters = func() (table [26 * 26][]string, third [26 * 26]uint32) {
	for _, part := range []string{
		"password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "authorization",
		"cookie", "signature", "apikey", "accesskey", "privatekey", "signingkey", "encryptionkey", "licensekey",
		"authkey", "sessionkey", "masterkey", "cardnumber", "securitycode", "verificationcode", "connectionstring",
		"clientstate",               // Microsoft Graph's shared secret
		"responseurl", "webhookurl", // Whoever has one of these can post to a chat.
	} {
		at := letterPair(part[0], part[1])
		table[at] = append(table[at], part)
		third[at] |= 1 << (part[2] - 'a')
	}
	return table, third
}()

func letterPair(a, b byte) int { return int(a-'a')*26 + int(b-'a') }

// longestName bounds the work on a key. No honest one is longer, and what is under it is hidden.
const longestName = 4 << 10

// IsSecretKey reports whether a key names a credential, in any spelling:
// password, token, client_secret, apiKey, X-Api-Key, card[cvc] and the like.
// It errs towards hiding.
func IsSecretKey(key string) bool {
	// In SOAP this is a login. In any other spelling it is mostly a checkout or a visit, which people search for.
	if key == "SessionId" || strings.HasSuffix(key, ":SessionId") {
		return true
	}
	if len(key) > longestName {
		return true
	}
	var buffer [64]byte
	letters, lastWord := appendLetters(buffer[:0], key)
	// These are too short to look for inside other words.
	switch string(letters[lastWord:]) {
	case "pass", "pw", "pwd", "pin", "otp", "totp", "cvv", "cvc", "ssn", "jwt", "auth", "bearer", "sig", "hmac", "dsn":
		return true
	}
	for at := 0; at+len("token") <= len(letters); at++ {
		pair := letterPair(letters[at], letters[at+1])
		if thirdLetters[pair]&(1<<(letters[at+2]-'a')) == 0 {
			continue
		}
		for _, part := range secretParts[pair] {
			if end := at + len(part); end <= len(letters) && string(letters[at:end]) == part {
				return true
			}
		}
	}
	return false
}

// appendLetters adds a key's ASCII letters in lower case, and says where its last word starts among them.
func appendLetters(letters []byte, key string) (_ []byte, lastWord int) {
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
	return letters, lastWord
}

func startsWord(previous, c byte) bool {
	afterLower := previous >= 'a' && previous <= 'z'
	afterUpper := previous >= 'A' && previous <= 'Z'
	return !afterLower && !afterUpper || afterLower && c <= 'Z'
}

// endsIn reports whether a key's letters end in one of these lower-case endings.
func endsIn(key string, endings ...string) bool {
	var buffer [64]byte
	letters, _ := appendLetters(buffer[:0], key[max(0, len(key)-maxKeyBytes):])
	for _, ending := range endings {
		if len(letters) >= len(ending) && string(letters[len(letters)-len(ending):]) == ending {
			return true
		}
	}
	return false
}

func isPasswordKey(key string) bool { return endsIn(key, "password", "passwd", "passphrase") }

// holdsCredential tells "access_token" from "token_type", whose value only describes a secret.
func holdsCredential(key string) bool {
	return isPasswordKey(key) || endsIn(key, "token", "secret", "key", "pass", "pwd", "otp", "pin", "code")
}

// isAmountKey names the money and order numbers that are no secret even in a payment's "authorization".
func isAmountKey(key string) bool {
	return endsIn(key, "amount", "total", "price", "orderid", "ordernumber", "orderno")
}

func isAmount(key, value string) bool {
	value = strings.Trim(value, `"`)
	return value != "" && strings.Trim(value, digits+".-") == "" && isAmountKey(key)
}

// isNameKey and isValueKey know the two halves of a pair such as {"name":"password","value":"…"}.
// Shops, forms and loggers send their users' own fields so.
func isNameKey(key string) bool {
	return key != "" && startsName[key[0]] &&
		isOneOf(key, "name", "key", "label", "field", "question", "property", "propertyname", "property_name")
}

func isValueKey(key string) bool {
	return key != "" && startsValue[key[0]] &&
		isOneOf(key, "value", "values", "answer", "displayvalue", "display_value", "propertyvalue", "property_value")
}

var startsName, startsValue = setOf("_nklfqpNKLFQP"), setOf("_vadpVADP")

func isOneOf(key string, names ...string) bool {
	key = strings.TrimPrefix(key, "_")
	for _, name := range names {
		if len(key) == len(name) && strings.EqualFold(key, name) {
			return true
		}
	}
	return false
}

// saysNothing reports whether a value, in text or as JSON, has nothing to give away.
func saysNothing(value string) bool {
	switch strings.TrimRight(value, ",}") {
	case "", `""`, "null", "true", "false":
		return true
	}
	return false
}
