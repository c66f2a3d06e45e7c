package preset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
)

// ErrCannotSign means that the secret cannot make the sender's proof, as a public key cannot.
var ErrCannotSign = errors.New("this secret cannot sign in the sender's scheme")

// stableIDHeader gives [Preset.Sign] an id for a scheme that signs one, when the request has none.
const stableIDHeader = "Onceover-Id"

// Sign returns a stored request as its sender would have sent it at r.Now, to
// r.URL, with this secret. Every signature, timestamp and token of the scheme is
// replaced or added, and other credentials that were dropped are left out.
// With an empty secret on an open source, nothing changes. Nor does r itself.
func (p *Preset) Sign(r Request, o Options, secret string) (Request, error) {
	if secret == "" {
		if p.IsOpen(Settings{Options: o}) {
			return r, nil
		}
		return Request{}, ErrCannotSign
	}
	p = p.With(o)
	address := *r.URL
	size := len(r.Body)
	r.URL = &address
	r.Header = r.Header.Clone()
	if r.Header == nil {
		r.Header = http.Header{}
	}
	if path := address.EscapedPath(); strings.Contains(address.Path, inbound.Dropped) {
		inbound.SetPath(r.URL, strings.ReplaceAll(path, inbound.Dropped, url.PathEscape(secret)))
	}
	if err := p.check.sign(&r, o, secret); err != nil {
		return Request{}, err
	}
	for _, s := range p.copies {
		if carries(r, s) {
			renew(&r, s, o, secret)
		}
	}
	r.removeDroppedParameters()
	inbound.RemoveDropped(r.Header)
	if len(r.Body) != size {
		r.Header.Del("Content-Length")
	}
	return r, nil
}

// CanSign reports whether [Preset.Sign] can work with this secret. A public key
// cannot; the private key of an Ed25519 or ECDSA scheme can.
func (p *Preset) CanSign(o Options, secret string) bool {
	r, _ := p.Example(Example{})
	_, err := p.Sign(r, o, secret)
	return !errors.Is(err, ErrCannotSign)
}

// removeDroppedParameters must come before a signature over the URL.
func (r *Request) removeDroppedParameters() {
	r.URL.RawQuery = inbound.QueryWithoutDropped(r.URL.RawQuery)
}

// setParameter replaces or adds one parameter, and leaves every other byte of the query as it is.
func (r *Request) setParameter(name, value string) {
	pair := url.QueryEscape(name) + "=" + url.QueryEscape(value)
	pairs := strings.FieldsFunc(r.URL.RawQuery, func(c rune) bool { return c == '&' })
	at := slices.Index(pairs, url.QueryEscape(name)+"="+inbound.Dropped)
	if at < 0 {
		at = slices.IndexFunc(pairs, func(old string) bool { return strings.HasPrefix(old, url.QueryEscape(name)+"=") })
	}
	if at >= 0 {
		pairs[at] = pair
	} else {
		pairs = append(pairs, pair)
	}
	r.URL.RawQuery = strings.Join(pairs, "&")
}

// set puts a value in each of the field's places that the request has, or else in the first.
func (r *Request) set(f field, value string) error {
	it := r.fields(f)
	had := slices.DeleteFunc(slices.Clone(f), func(at place) bool { return field{at}.text(it) == "" })
	if len(had) == 0 {
		had = f[:min(len(f), 1)]
	}
	for _, at := range had {
		switch at.in {
		case headerPart:
			r.Header.Set(at.name, value)
		case queryPart:
			r.setParameter(at.name, value)
		default:
			body, err := withField(r.Body, at.name, value)
			if err != nil {
				return err
			}
			r.Body = body
		}
	}
	return nil
}

// withField returns a copy of a JSON object or a form with one value replaced or added. A number stays a number.
func withField(body []byte, path, value string) ([]byte, error) {
	if !gjson.ValidBytes(body) {
		if _, err := url.ParseQuery(string(body)); err != nil || !bytes.Contains(body, []byte("=")) {
			return nil, fmt.Errorf("set %s: the body is neither JSON nor a form", path)
		}
		form := Request{URL: &url.URL{RawQuery: string(body)}}
		form.setParameter(strings.Join(splitPath(path), "."), value)
		return []byte(form.URL.RawQuery), nil
	}
	text, _ := json.Marshal(value) // a string always encodes
	if old := gjson.GetBytes(body, path); old.Exists() {
		if old.Type == gjson.Number && gjson.Valid(value) {
			text = []byte(value)
		}
		return slices.Concat(body[:old.Index], text, body[old.Index+len(old.Raw):]), nil
	}
	// It goes into the deepest object on its path that exists.
	keys := splitPath(path)
	for depth, name := range slices.Backward(keys) {
		key, _ := json.Marshal(name)
		text = slices.Concat(key, []byte(":"), text)
		start := len(body) - len(bytes.TrimLeft(body, " \t\r\n"))
		if depth > 0 {
			var escaped []string
			for _, key := range keys[:depth] {
				escaped = append(escaped, gjson.Escape(key))
			}
			parent := gjson.GetBytes(body, strings.Join(escaped, "."))
			start = parent.Index
			if !parent.Exists() {
				text = slices.Concat([]byte("{"), text, []byte("}"))
				continue
			}
		}
		if body[start] != '{' {
			break
		}
		if bytes.TrimLeft(body[start+1:], " \t\r\n")[0] != '}' {
			text = append(text, ',')
		}
		return slices.Concat(body[:start+1], text, body[start+1:]), nil
	}
	return nil, fmt.Errorf("set %s: the body has no object there", path)
}

// verifyEach runs verify on every item of the array at path, as if that item were the body.
func verifyEach(r Request, path string, verify func(Request) *Refusal) *Refusal {
	doc, _ := r.read() // An unreadable body has no items.
	count := 0
	for item := range doc.Items(path) {
		count++
		if count > maxBatch {
			return batchTooLarge()
		}
		if refusal := verify(r.withJSON(item.JSON())); refusal != nil {
			return refusal
		}
	}
	if count == 0 {
		return badSignature("the body has no items under %s, where this sender proves itself; check that this source's preset fits the sender, and that it sends JSON", path)
	}
	return nil
}

// signEach is the reverse of [verifyEach].
func signEach(r *Request, path string, sign func(*Request) error) error {
	var body []byte
	done := 0
	for _, item := range gjson.GetBytes(r.Body, path).Array() {
		one := r.withJSON([]byte(item.Raw))
		if err := sign(&one); err != nil {
			return err
		}
		body = append(append(body, r.Body[done:item.Index]...), one.Body...)
		done = item.Index + len(item.Raw)
	}
	r.Body = append(body, r.Body[done:]...)
	return nil
}

// withJSON returns a request that has only this body.
func (r Request) withJSON(body []byte) Request {
	r.Header, r.Body = http.Header{}, body
	return r
}
