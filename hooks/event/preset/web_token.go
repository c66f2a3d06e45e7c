package preset

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// webToken is the scheme of a sender that presents a JWT, signed with HS256 under the secret.
type webToken struct {
	in field
	// issuer, when set, is what iss must be.
	issuer string
	// digestClaim, when set, holds the body's SHA-256 in hex. Without it the token does not cover the body.
	digestClaim string
	// tolerance is set for a token that expires, and is how long afterwards it still passes.
	tolerance time.Duration
}

func (t webToken) carriers() field { return t.in }

func (t webToken) String() string { return "JWT in `" + t.in[0].name + "`" }

func (t webToken) text(r Request) string {
	return strings.TrimPrefix(t.in.text(r.fields(t.in)), "Bearer ")
}

func (t webToken) verify(r Request, o Options, secret string) *Refusal {
	text := t.text(r)
	claims := jwt.MapClaims{}
	if text == "" {
		return missingProof(t.in)
	}
	_, err := jwt.ParseWithClaims(text, claims, func(*jwt.Token) (any, error) { return []byte(secret), nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithIssuer(t.issuer),
		jwt.WithLeeway(o.tolerance(t.tolerance)), jwt.WithTimeFunc(func() time.Time { return r.Now }))
	if errors.Is(err, jwt.ErrTokenExpired) || errors.Is(err, jwt.ErrTokenNotValidYet) {
		return refuse(http.StatusUnauthorized, KindTimestamp, "the signature is right but the token is not valid at this time; check this server's clock")
	}
	digest, _ := claims[t.digestClaim].(string)
	if sum := sha256.Sum256(r.Body); err != nil || t.digestClaim != "" && !matches(digest, asHex, sum[:]) {
		return wrongSignature(t.in[0].name)
	}
	return nil
}

// sign keeps the claims of a token that was stored.
func (t webToken) sign(r *Request, _ Options, secret string) error {
	claims := jwt.MapClaims{}
	_, _, _ = jwt.NewParser(jwt.WithJSONNumber()).ParseUnverified(t.text(*r), claims) // a dropped token has none
	delete(claims, "nbf")
	claims["iat"] = r.Now.Unix()
	claims["exp"] = r.Now.Add(usualTolerance).Unix()
	if t.issuer != "" {
		claims["iss"] = t.issuer
	}
	if sum := sha256.Sum256(r.Body); t.digestClaim != "" {
		claims[t.digestClaim] = encode(asHex, sum[:])
	}
	text, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
	if err != nil {
		return err
	}
	return r.set(t.in, text)
}
