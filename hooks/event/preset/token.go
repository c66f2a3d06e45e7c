package preset

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
)

// token is the scheme of a sender that presents the secret itself. The zero
// token takes it as a bearer token or as ?token=. Every token may also be the
// password of Basic authentication.
type token struct {
	// in carries the token after prefix, in place of Authorization and the query.
	in     field
	prefix string
	// each is the path of an array whose items each carry it. The path of in then starts at the item.
	each string
	// parameter replaces "token" in the query.
	parameter string
	// basic is true for a sender whose Authorization header is Basic, and never a bearer token.
	basic bool
}

func (t token) carriers() field {
	if len(t.in) > 0 {
		return t.in
	}
	return inHeader("Authorization").or(inQuery(cmp.Or(t.parameter, "token")))
}

func (t token) verify(r Request, o Options, secret string) *Refusal {
	user, password, isBasic := (&http.Request{Header: r.Header}).BasicAuth()
	// The secret may hold the name too, as name:password.
	if isBasic && (sameToken(password, secret) || sameToken(user+":"+password, secret)) {
		if o.Username != "" && user != o.Username {
			return refuse(http.StatusUnauthorized, KindToken, "the password is right but the user name is not; give the sender and this source the same one")
		}
		return nil
	}
	if path := t.each; path != "" {
		one := t
		one.each = ""
		return verifyEach(r, path, func(item Request) *Refusal { return one.verify(item, o, secret) })
	}
	if len(t.in) == 0 {
		return t.verifyBearer(r, secret, isBasic)
	}
	value := t.in.text(r.fields(t.in))
	if value == "" && !isBasic {
		return refuse(http.StatusUnauthorized, KindToken, "the %s is missing; have the sender put this source's secret there", t.in[0])
	}
	if given, ok := strings.CutPrefix(value, t.prefix); !ok || !sameToken(strings.TrimSpace(given), secret) {
		return wrongToken()
	}
	return nil
}

func (t token) verifyBearer(r Request, secret string, triedBasic bool) *Refusal {
	var bearer string
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		bearer = strings.TrimSpace(token)
	}
	if sameToken(bearer, secret) {
		return nil
	}
	// A base64 token pasted into a URL has its + read as a space.
	parameter := cmp.Or(t.parameter, "token")
	query := r.URL.Query().Get(parameter)
	switch {
	case sameToken(query, secret) || sameToken(strings.ReplaceAll(query, " ", "+"), secret):
		return nil
	case bearer != "" || query != "" || triedBasic:
		return wrongToken()
	case t.basic:
		return refuse(http.StatusUnauthorized, KindToken, "the password is missing; send the secret as the password of Basic authentication, or add ?%s=TOKEN to the URL", parameter)
	}
	return refuse(http.StatusUnauthorized, KindToken,
		"the token is missing; send it as \"Authorization: Bearer TOKEN\" or add ?%s=TOKEN to the URL", parameter)
}

func (t token) sign(r *Request, o Options, secret string) error {
	if path := t.each; path != "" {
		t.each = ""
		return signEach(r, path, func(item *Request) error { return t.sign(item, o, secret) })
	}
	authorized := r.Header.Get("Authorization") != ""
	if len(t.in) > 0 && (!authorized || carries(*r, t)) {
		return r.set(t.in, t.prefix+secret)
	}
	// Beside an Authorization header, a parameter that was not dropped is the app's own.
	parameter := cmp.Or(t.parameter, "token")
	if given := r.URL.Query()[parameter]; len(given) > 0 && (!authorized || slices.Contains(given, inbound.Dropped)) {
		r.setParameter(parameter, secret)
		if !authorized {
			return nil
		}
	}
	if !t.basic && o.Username == "" && len(t.in) == 0 {
		r.Header.Set("Authorization", "Bearer "+secret)
		return nil
	}
	if o.Username != "" || !strings.Contains(secret, ":") {
		secret = o.Username + ":" + secret
	}
	r.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(secret)))
	return nil
}

func (t token) String() string {
	switch {
	case len(t.in) > 0:
		return "Token in `" + t.in[0].name + "`"
	case t.basic:
		return "Basic authentication or `?" + cmp.Or(t.parameter, "token") + "=`"
	}
	return "Bearer token or `?" + cmp.Or(t.parameter, "token") + "=`"
}

func wrongToken() *Refusal {
	return refuse(http.StatusUnauthorized, KindToken, "the token is wrong; give the sender and this source the same one")
}

// sameToken compares digests, so that the time reveals neither content nor length.
func sameToken(given, secret string) bool {
	a := sha256.Sum256([]byte(given))
	b := sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
