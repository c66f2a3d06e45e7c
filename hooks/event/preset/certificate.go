package preset

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"onceover/hooks/event/payload"
)

// Fetcher makes the outbound requests that some senders ask for. A preset gives
// it only https URLs on the sender's own hosts. Its errors never hold the URL.
type Fetcher interface {
	// Certificate returns the first certificate in the PEM file at a URL.
	Certificate(url string) (*x509.Certificate, error)
	// Visit sends a GET and expects a 2xx.
	Visit(url string) error
}

// A certifiedScheme is signed with the sender's own key, whose certificate is
// fetched. The source's secret only says whose events it takes, and is not confidential.
type certifiedScheme interface{ certified() }

// CallsOut reports whether checking a request needs [Settings.Fetcher]. No secret can sign for such a sender.
func (p *Preset) CallsOut() bool {
	_, ok := p.check.(certifiedScheme)
	return ok
}

// isOwnURL accepts plain https on the usual port of a host that fits.
func isOwnURL(address string, hosts *regexp.Regexp) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "https" && u.User == nil && u.Fragment == "" && hosts.MatchString(u.Host)
}

// certificateAt trusts a certificate because the sender's own host served it over
// TLS, so the pattern must fix the host, and a path where nobody else can publish.
func certificateAt(r Request, address string, pattern *regexp.Regexp) (*x509.Certificate, *Refusal) {
	if len(address) > 300 || !pattern.MatchString(address) {
		return nil, badSignature("the certificate's URL is missing or is not on the sender's own host, so it was not fetched; check that this source's preset fits the sender")
	}
	if r.fetcher == nil {
		return nil, unavailable("the sender's certificate cannot be fetched from here")
	}
	certificate, err := r.fetcher.Certificate(address)
	switch {
	case err != nil:
		return nil, unavailable("the sender's certificate could not be fetched: " + payload.Line(err.Error(), 200))
	case r.Now.Before(certificate.NotBefore) || r.Now.After(certificate.NotAfter):
		return nil, refuse(http.StatusUnauthorized, KindTimestamp, "the sender's certificate is valid from %s to %s only; check this server's clock",
			certificate.NotBefore.Format(time.DateOnly), certificate.NotAfter.Format(time.DateOnly))
	}
	return certificate, nil
}

// matchesRSA checks a base64 PKCS #1 v1.5 signature.
func matchesRSA(certificate *x509.Certificate, algorithm crypto.Hash, text []byte, signature string) bool {
	key, ok := certificate.PublicKey.(*rsa.PublicKey)
	given, err := decode(asBase64, signature)
	hash := algorithm.New()
	hash.Write(text)
	return ok && err == nil && rsa.VerifyPKCS1v15(key, algorithm, hash.Sum(nil), given) == nil
}
