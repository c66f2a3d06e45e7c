package redact

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
)

// Credentials says how a source's sender proves itself, beyond what names give away.
type Credentials struct {
	Header  string   // carries the token or signature, or is empty
	Secrets []string // the source's own
	// Parameter is where the query carries the token. It is set for a refused request, whose token is no known secret.
	Parameter string
}

// QueryKey is a secret's name in a query, though not in a body.
const QueryKey = "key"

// Head returns what may be stored of a request's head. A credential keeps its
// name, which says how the sender authenticates, and loses its value.
// Signatures stay, since some can only be passed on and never made again. The path and the query
// are the app's own, and lose only the source's credential; [ShowHead] hides what else looks like one.
func Head(method, path, query string, header http.Header, c Credentials) inbound.Head {
	var lines strings.Builder
	lines.Grow(48 * len(header))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if strings.EqualFold(name, c.Header) || c.holdsSecret(value) || isCredential(name, value) && !describesProof(name) {
				value = inbound.Dropped
			}
			lines.WriteString(name)
			lines.WriteString(": ")
			lines.WriteString(value)
			lines.WriteByte('\n')
		}
	}
	return inbound.Head{Method: method, Path: c.dropFromPath(path), Headers: lines.String(),
		Query: replaceParameters(query, inbound.Dropped, func(name, value string) bool {
			return name != "" && name == c.Parameter || c.holdsSecret(value) ||
				c.holdsSecret(strings.ReplaceAll(value, "+", " "))
		})}
}

// QueryOfRelease2 returns a stored query as release 2 kept it, which dropped all that looked like a credential.
func QueryOfRelease2(query string) string {
	return replaceParameters(query, inbound.Dropped, func(name, value string) bool {
		return strings.EqualFold(name, QueryKey) || isCredential(name, value)
	})
}

// A secret shorter than distinct would be found inside all sorts of values.
const distinct = 8

func (c Credentials) dropFromPath(path string) string {
	if path == "" {
		return ""
	}
	segments := strings.Split(path, "/")
	for i := range segments {
		plain := unescape(segments[i])
		for _, secret := range c.Secrets {
			before, after, found := strings.Cut(plain, secret)
			if found && secret != "" && (plain == secret || len(secret) >= distinct) {
				segments[i] = url.PathEscape(before) + inbound.Dropped + url.PathEscape(strings.ReplaceAll(after, secret, ""))
			}
		}
	}
	return strings.Join(segments, "/")
}

func (c Credentials) holdsSecret(value string) bool {
	for _, secret := range c.Secrets {
		if secret != "" && value == secret ||
			len(secret) >= distinct && (strings.Contains(value, secret) ||
				strings.Contains(value, "%") && strings.Contains(value, url.QueryEscape(secret))) {
			return true
		}
	}
	return false
}

// describesProof knows the headers that are named like a credential and only say how a request is signed, such as
// Docusign's X-Authorization-Digest. An app needs them to verify it.
func describesProof(name string) bool {
	return endsIn(name, "digest", "algorithm", "algo", "timestamp", "version")
}

// isCredential goes by the name, or by the shape of the value.
func isCredential(name, value string) bool {
	if IsSecretKey(name) {
		return !payload.IsSignature(name) && !strings.Contains(strings.ToLower(name), "idempotency")
	}
	return HideSecrets(value) != value && !payload.IsSignature(name)
}

// replaceParameters gives some of a query's parameters another value, and leaves every other byte as it is.
func replaceParameters(query, with string, chosen func(name, value string) bool) string {
	if query == "" {
		return ""
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, named := strings.Cut(pair, "="); chosen(unescape(name), unescape(value)) && named {
			pairs[i] = name + "=" + with
		} else if !named && chosen("", unescape(name)) {
			pairs[i] = with
		}
	}
	return strings.Join(pairs, "&")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil { // a + may be a token's own
		return plain
	}
	return text
}

// ShowHead returns a stored head as people may see it. Signatures are hidden:
// with one, a reader could send the request again as its sender.
func ShowHead(head inbound.Head) inbound.Head {
	const maxRunes = 2000
	secret := func(name, value string) bool {
		return value != inbound.Dropped &&
			(payload.IsSignature(name) || isSecretParameter(name, value) || isCredential(name, value))
	}
	var lines strings.Builder
	for line := range strings.Lines(head.Headers) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if value != inbound.Dropped && (payload.IsSignature(name) || describesProof(name) && isCredential(name, value)) {
			value = Hidden
		}
		lines.WriteString(payload.Line(name, maxRunes) + ": " + SafeLine(value, maxRunes) + "\n")
	}
	return inbound.Head{Method: head.Method, Path: SafeLine(head.Path, maxRunes), Headers: lines.String(),
		Query: payload.Line(replaceParameters(head.Query, Hidden, secret), maxRunes)}
}

// WithoutItem empties those entries of an envelope's lists that repeat a text of
// one item, such as the contact beside a WhatsApp message.
func WithoutItem(envelope inbound.Envelope, item []byte) inbound.Envelope {
	const telling = 5                // a shorter text is a code or a state
	doc, _ := payload.Read(item, "") // an item is JSON
	texts := map[string]bool{}
	for field := range doc.Opened().Fields() {
		if len(field.Value) >= telling && field.Kind != payload.Bool {
			texts[field.Value] = true
		}
	}
	kept, done := inbound.Envelope{}, 0
	var walk func(value gjson.Result, inList bool)
	walk = func(value gjson.Result, inList bool) {
		span := envelope[value.Index:][:len(value.Raw)]
		if inList && value.IsObject() && !span.HasItems() && repeats(value, texts) {
			kept = append(append(kept, envelope[done:value.Index]...), "{}"...)
			done = value.Index + len(value.Raw)
		} else if value.Type == gjson.JSON {
			value.ForEach(func(_, member gjson.Result) bool { walk(member, value.IsArray()); return true })
		}
	}
	walk(gjson.ParseBytes(bytes.TrimRight(envelope.JSON(), " \t\r\n")), false)
	return append(kept, envelope[done:]...)
}

func repeats(value gjson.Result, texts map[string]bool) (found bool) {
	if value.Type != gjson.JSON {
		return texts[value.String()]
	}
	value.ForEach(func(_, member gjson.Result) bool { found = repeats(member, texts); return !found })
	return found
}
