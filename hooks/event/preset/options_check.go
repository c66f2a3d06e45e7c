package preset

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

const (
	maxIDParts     = 8
	maxListed      = 20
	maxAnswerBytes = 4096
)

// CheckOptions says in plain words why the options cannot work. Its error is an [*OptionError].
func (p *Preset) CheckOptions(o Options) error {
	if err := cmp.Or(
		checkChoice("check", o.Check, "token", "basic", "hmac", ed25519Key),
		checkChoice("algorithm", o.Algorithm, hmacSHA256, hmacSHA1, hmacSHA512),
		checkChoice("encoding", o.Encoding, asHex, asBase64, asBase64URL),
		checkChoice("key_encoding", o.KeyEncoding, asText, asHex, asBase64),
		checkChoice("time_format", o.TimeFormat, inSeconds, inMilliseconds, inRFC3339),
		checkDuration("dedupe", o.Dedupe), checkDuration("tolerance", o.Tolerance), checkSecretKeys(o.SecretKeys),
		checkStories(o),
	); err != nil {
		return err
	}
	if len(o.Username) > 200 || strings.Contains(o.Username, ":") || checkOneLine(o.Username) != nil {
		return badOption("username", "the user name must be one short line with no colon; the password is the source's secret")
	}
	if p.HasRules() {
		return cmp.Or(checkNames(o), checkIdentity(o), checkProof(o), checkAnswers(o))
	}
	if o.Tolerance != "" && !p.Timed() {
		return badOption("tolerance", "this sender signs no time, so a tolerance would do nothing; remove it")
	}
	return nil
}

func checkChoice(option, value string, allowed ...string) error {
	if value != "" && !slices.Contains(allowed, value) {
		return badOption(option, "the %s %q is unknown; use one of %s",
			strings.ReplaceAll(option, "_", " "), payload.Line(value, 40), strings.Join(allowed, ", "))
	}
	return nil
}

func checkDuration(option, value string) error {
	if d, err := time.ParseDuration(value); value != "" && value != off && (err != nil || d < time.Second) {
		return badOption(option, `%s cannot be %q; leave it empty, or write "off" or a duration of a second or more, such as 30s, 10m or 48h`, option, payload.Line(value, 40))
	}
	return nil
}

func checkStories(o Options) error {
	if _, err := wording.NamedKeys(o.ReferenceKeys); err != nil {
		return badOption("reference_keys", "%v", err)
	}
	if o.Shop != payload.Line(o.Shop, 60) {
		return badOption("shop", "the shop's name must be one line of at most 60 characters")
	}
	return nil
}

func checkSecretKeys(keys []string) error {
	if len(keys) > maxListed {
		return badOption("secret_keys", "at most %d further keys can be secrets", maxListed)
	}
	for _, key := range keys {
		if key == "" || key != payload.Line(key, 100) || strings.Contains(key, ".") {
			return badOption("secret_keys", "%q is not a key; write the field's own name, such as clientState, and not its path", payload.Line(key, 40))
		}
	}
	return nil
}

// listed is an option's JSON name and its values.
type listed struct {
	option string
	values []string
}

func one(option, value string) listed {
	if value == "" {
		return listed{option, nil}
	}
	return listed{option, []string{value}}
}

func checkNames(o Options) error {
	for _, list := range []listed{
		{"id_headers", o.IDHeaders}, {"id_paths", o.IDPaths}, {"hash_ignore", o.HashIgnore}, {"methods", o.Methods},
	} {
		if slices.Contains(list.values, "") {
			return badOption(list.option, "one of the entries is empty; remove it")
		}
		if len(list.values) > maxListed {
			return badOption(list.option, "the list can have at most %d entries", maxListed)
		}
	}
	for _, list := range []listed{
		{"id_headers", o.IDHeaders}, one("type_header", o.TypeHeader),
		one("header", o.Header), one("time_header", o.TimeHeader),
	} {
		for _, name := range list.values {
			if !isHeaderName(name) {
				return badOption(list.option, "%q is not a header's name; write it like X-Event-Id, with no colon or spaces", payload.Line(name, 40))
			}
		}
	}
	if o.BatchPath == wholeBody {
		o.BatchPath = ""
	}
	for _, list := range []listed{
		{"id_paths", o.IDPaths}, {"hash_ignore", o.HashIgnore}, one("type_path", o.TypePath), one("batch_path", o.BatchPath),
		one("signature_path", o.SignaturePath), one("time_path", o.TimePath), one("challenge_path", o.ChallengePath),
	} {
		for _, path := range list.values {
			if !isPlainPath(path) {
				return badOption(list.option, `%q is not a path; write keys with dots between, like data.items.0.id, with commas between paths, and put \ before a space or any of .*?#@!|$[]{} in a key`, payload.Line(path, 40))
			}
		}
	}
	methods := []string{http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, method := range o.Methods {
		if !slices.Contains(methods, method) {
			return badOption("methods", "the method %q cannot carry events; use GET, PUT, PATCH or DELETE, in capitals", payload.Line(method, 20))
		}
	}
	return nil
}

func checkIdentity(o Options) error {
	const namesSecret = "the type's header or path names a secret, and types are shown to viewers; choose another"
	switch {
	case len(o.IDHeaders)+len(o.IDPaths) > maxIDParts:
		return badOption("id_paths", "an id can be made of at most %d headers and paths", maxIDParts)
	case o.BatchPath != "" && len(o.IDHeaders) > 0 && len(o.IDPaths) == 0:
		return badOption("id_paths", "headers alone would give every item of a batch the same id; add a path to each item's own id")
	case redact.IsSecretKey(o.TypePath):
		return badOption("type_path", namesSecret)
	case redact.IsSecretKey(o.TypeHeader):
		return badOption("type_header", namesSecret)
	}
	secretHeaders := []string{o.Header, "Authorization", "Cookie"}
	secretPaths := append([]string{o.SignaturePath}, o.SecretKeys...)
	return cmp.Or(
		checkNoCredential(secretHeaders, listed{"id_headers", o.IDHeaders}, one("type_header", o.TypeHeader)),
		checkNoCredential(secretPaths, listed{"id_paths", o.IDPaths}, one("type_path", o.TypePath)),
	)
}

func checkNoCredential(credentials []string, lists ...listed) error {
	for _, list := range lists {
		for _, name := range list.values {
			lastKey := name[strings.LastIndexByte(name, '.')+1:]
			if slices.ContainsFunc(credentials, func(credential string) bool {
				return strings.EqualFold(name, credential) || strings.EqualFold(lastKey, credential)
			}) {
				return badOption(list.option, "%s carries a credential, and ids and types are shown to viewers; choose another", name)
			}
		}
	}
	return nil
}

func checkProof(o Options) error {
	times := len(slices.DeleteFunc([]string{o.TimeHeader, o.TimePath, o.TimePrefix}, func(place string) bool {
		return place == ""
	}))
	text := cmp.Or(o.SignedText, "{body}")
	signsBody := strings.Contains(text, "{body}")
	signsTime := strings.Contains(text, "{time}")
	switch {
	case len(o.Prefix) > 100:
		return badOption("prefix", "the prefix is too long; it is the few characters before the signature, such as sha256=")
	case o.Header != "" && o.SignaturePath != "":
		return badOption("signature_path", "the token or signature is either in a header or in the body; empty one of the two")
	case o.Check != "hmac" && o.Check != ed25519Key:
		return nil
	case o.Header == "" && o.SignaturePath == "":
		return badOption("header", "this check needs the name of the header that carries the signature")
	case o.SignaturePath != "" && signsBody:
		return badOption("signed_text", "a signature inside the body cannot cover the whole body; name the signed fields, as in {field:id}{field:amount}")
	case len(o.Separator) > 4 || o.Separator != "" && strings.Contains(o.Prefix, o.Separator):
		return badOption("separator", "the separator is a character or two that the prefix does not have, such as a comma")
	case times > 1:
		return badOption("time_header", "the time is in one place: a header, a path or an entry of the signature's header; empty the others")
	case len(o.TimePrefix) > 20 || o.TimePrefix != "" && o.Separator == "":
		return badOption("time_prefix", "a time inside the signature's header needs a short prefix, such as t=, and the separator between the entries")
	case signsTime && times == 0:
		return badOption("time_header", "the signed text has {time}; say which header, path or entry holds the time")
	case times == 1 && !signsTime && (o.TimePath == "" || !signsBody):
		return badOption("signed_text", "anyone can change a time that is not signed; add {time} to the signed text")
	case times == 0 && o.Tolerance != "" && o.Tolerance != off:
		return badOption("tolerance", "a tolerance needs a time; say which header, path or entry holds it")
	}
	if err := signedText(text).check(); err != nil {
		return badOption("signed_text", "%v", err)
	}
	return nil
}

func checkAnswers(o Options) error {
	// A browser would run a script in any other type, on this server's origin.
	inert := []string{"text/plain", "application/json", "text/xml", "application/xml", "application/soap+xml"}
	mediaType, _, err := mime.ParseMediaType(cmp.Or(o.AnswerType, "text/plain"))
	switch {
	case len(o.ChallengeQuery) > 100:
		return badOption("challenge_query", "the parameter's name is too long")
	case len(o.ChallengeKey) > 100 || o.ChallengeKey != "" && o.ChallengeQuery == "" && o.ChallengePath == "":
		return badOption("challenge_key", "the answer's key is a short name, and needs a parameter or path that holds the challenge")
	case o.AnswerStatus != 0 && (o.AnswerStatus < 200 || o.AnswerStatus > 299):
		return badOption("answer_status", "the answer's status must be from 200 to 299, since the event is stored")
	case err != nil || !slices.Contains(inert, mediaType) || checkOneLine(o.AnswerType) != nil:
		return badOption("answer_type", "the answer's type must be one of %s", strings.Join(inert, ", "))
	case len(o.AnswerBody) > maxAnswerBytes:
		return badOption("answer_body", "the answer can have at most %d bytes", maxAnswerBytes)
	case o.AnswerStatus == http.StatusNoContent && o.AnswerBody != "":
		return badOption("answer_body", "an answer of 204 has no body; empty it, or answer 200")
	}
	return nil
}

func isHeaderName(name string) bool {
	return name != "" && len(name) <= 100 &&
		!strings.ContainsFunc(name, func(r rune) bool {
			return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
		})
}

// isPlainPath rules out gjson's wildcards, queries and modifiers, whose cost and
// result are not bounded by the body, and a bare space, which is nearly always a missing comma.
func isPlainPath(path string) bool {
	keyLength := 0
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == '\\' && i+1 < len(path):
			i++
		case c == '.' && keyLength > 0:
			keyLength = -1
		case strings.IndexByte(`\.*?#@!|$[]{} `, c) >= 0:
			return false
		}
		keyLength++
	}
	return keyLength > 0 && len(path) <= 200
}
