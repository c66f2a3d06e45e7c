package intake

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

// maxSeals bounds what a request that is all credentials costs.
const maxSeals = 8

// seals stand in for the credentials that a held request loses. Each is a salted
// hash: it cannot give a token back, but it shows whether a secret is that token.
type seals struct {
	Salt  []byte `json:"salt"`
	Seals []seal `json:"seals,omitempty"`
	// Body is for a token that the body carried, where a mark now stands.
	Body *seal `json:"body,omitempty"`
}

type seal struct {
	// Header is empty for a parameter of the query.
	Header string `json:"header,omitempty"`
	// Index is the place among the header's values, or among the query's parameters.
	Index int `json:"index"`
	// Hashes are of each part of the value that a check may take for the token.
	Hashes [][]byte `json:"hashes"`
}

func (s *seals) hash(text string) []byte {
	mac := hmac.New(sha256.New, s.Salt)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (s *seals) add(header string, index int, readings ...string) {
	if len(s.Seals) == maxSeals {
		return
	}
	next := seal{Header: header, Index: index}
	for _, reading := range slices.Compact(readings) {
		next.Hashes = append(next.Hashes, s.hash(reading))
	}
	s.Seals = append(s.Seals, next)
}

// sealed returns the request as it may be stored.
func (r refusedRequest) sealed() store.HeldRequest {
	request := r.request
	settings := r.source.Settings(r.request.Now)
	credentials := r.source.Credentials()
	credentials.Header = settings.Options.Header // a preset's own is a signature, which a later check needs
	credentials.Parameter = r.source.Preset.TokenParameter(settings.Options)
	head := redact.Head(request.Method, request.SubPath, request.URL.RawQuery, request.Header, credentials)
	s := seals{Salt: []byte(rand.Text())}
	kept := head.Header()

	sent := strings.Split(request.URL.RawQuery, "&")
	for i, pair := range strings.Split(head.Query, "&") {
		if _, value, named := strings.Cut(sent[i], "="); pair != sent[i] && named {
			spaces, _ := url.QueryUnescape(value) // a value that cannot be read matches no secret
			s.add("", i, spaces, strings.ReplaceAll(spaces, " ", "+"))
		}
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		for i, value := range request.Header[name] {
			if kept.Values(name)[i] != value && !isEvidence(settings, name, value) {
				s.add(name, i, readingsOf(value)...)
				value = inbound.Dropped
			}
			lines.WriteString(name + ": " + value + "\n")
		}
	}
	head.Headers = lines.String()

	if o := settings.Options; o.SignaturePath != "" && !signs(o) {
		request.Body = s.sealBody(request, o.SignaturePath)
	}

	address := url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host}
	inbound.SetPath(&address, strings.TrimSuffix(request.URL.EscapedPath(), request.SubPath)+head.Path)
	encoded, _ := json.Marshal(s) // bytes and numbers always encode
	return store.HeldRequest{SourceID: r.source.ID, Refusal: r.refusal, NeedsCheck: !r.source.Unchecked(), Local: r.local,
		URL: address.String(), Head: head, Seals: encoded, Body: request.Body, Share: r.share, Weight: r.weight}
}

// mark is what stands in a held body in place of its token. It holds the salt, so that no sender can have written it.
func (s *seals) mark() []byte { return []byte("dropped-" + string(s.Salt)) }

// sealBody returns a copy of the body with a mark in place of the token at a path.
func (s *seals) sealBody(request preset.Request, path string) []byte {
	value := payload.ReadBody(request.Body, request.Header.Get("Content-Type")).Doc.Get(path)
	// Unbounded, a token of one letter would make the body many times longer.
	const most = 16
	for _, written := range []string{strings.Trim(value.Raw, `"`), url.QueryEscape(value.Str)} {
		if value.Str != "" && bytes.Contains(request.Body, []byte(written)) {
			s.Body = &seal{Hashes: [][]byte{s.hash(written)}}
			return bytes.Replace(request.Body, []byte(written), s.mark(), most)
		}
	}
	return request.Body
}

// isEvidence reports whether a header must be kept although it looks like a credential: the source's rules
// say that it holds a signature, its time or a part of the id, and none of those can be rebuilt from a
// secret.
func isEvidence(settings preset.Settings, name, value string) bool {
	scheme, _, _ := strings.Cut(value, " ")
	if strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Basic") ||
		slices.ContainsFunc(settings.Secrets, func(secret string) bool { return strings.Contains(value, secret) }) {
		return false
	}
	o := settings.Options
	named := func(other string) bool { return strings.EqualFold(name, other) }
	return named(o.Header) && signs(o) || named(o.TimeHeader) || slices.ContainsFunc(o.IDHeaders, named)
}

func signs(o preset.Options) bool { return o.Check == "hmac" || o.Check == "ed25519" }

// readingsOf returns a header's value, and its token in the forms that [spellings] has.
func readingsOf(value string) []string {
	readings := []string{value}
	scheme, rest, _ := strings.Cut(value, " ")
	rest = strings.TrimSpace(rest)
	switch strings.ToLower(scheme) {
	case "bearer":
		readings = append(readings, "Bearer "+rest)
	case "basic":
		if pair, err := base64.StdEncoding.DecodeString(rest); err == nil {
			_, password, _ := strings.Cut(string(pair), ":")
			readings = append(readings, basic(string(pair)), basic(":"+password))
		}
	default:
		readings = append(readings, scheme+" "+rest)
	}
	return readings
}

// spellings returns the values in which a sender may have sent a secret.
func spellings(secret string, o preset.Options) []string {
	return []string{secret, o.Prefix + secret, o.Prefix + " " + secret, "Bearer " + secret,
		basic(secret), basic(o.Username + ":" + secret), basic(":" + secret),
		// As a form and PHP's JSON write it.
		url.QueryEscape(o.Prefix + secret), strings.ReplaceAll(o.Prefix+secret, "/", `\/`)}
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

// reopen returns a held request as its sender sent it, as far as these settings
// can tell: a credential comes back only if it is one of their secrets.
func reopen(held store.HeldRequest, settings preset.Settings) preset.Request {
	address, err := url.Parse(held.URL)
	if err != nil {
		address = &url.URL{}
	}
	var s seals
	_ = json.Unmarshal(held.Seals, &s) // without seals no credential comes back, and a check fails
	header := held.Head.Header()
	query := strings.Split(held.Head.Query, "&")
	for _, seal := range s.Seals {
		value, found := s.match(seal, settings)
		if values := header[http.CanonicalHeaderKey(seal.Header)]; found && seal.Index < len(values) {
			values[seal.Index] = value
		} else if found && seal.Header == "" && seal.Index < len(query) {
			name, _, _ := strings.Cut(query[seal.Index], "=")
			query[seal.Index] = name + "=" + url.QueryEscape(value)
		}
	}
	if s.Body != nil {
		if value, found := s.match(*s.Body, settings); found {
			held.Body = bytes.ReplaceAll(held.Body, s.mark(), []byte(value))
		}
	}
	address.RawQuery = strings.Join(query, "&")
	return preset.Request{
		Method: held.Head.Method, URL: address, SubPath: held.Head.Path, Header: header, Body: held.Body, Now: held.At,
	}
}

func (s *seals) match(seal seal, settings preset.Settings) (string, bool) {
	for _, secret := range settings.Secrets {
		for _, value := range spellings(secret, settings.Options) {
			hash := s.hash(value)
			if slices.ContainsFunc(seal.Hashes, func(sealed []byte) bool { return hmac.Equal(sealed, hash) }) {
				return value, true
			}
		}
	}
	return "", false
}

// lacksToken reports whether a reopened request's body still has a mark in it.
func lacksToken(held store.HeldRequest, reopened preset.Request) bool {
	var s seals
	return json.Unmarshal(held.Seals, &s) == nil && s.Body != nil && bytes.Contains(reopened.Body, s.mark())
}
