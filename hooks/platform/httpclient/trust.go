package httpclient

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// pemCertificate is laxer than encoding/pem, since pasting indents lines, joins them, or writes their ends as \n.
var pemCertificate = regexp.MustCompile(`(?s)-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----`)

// NormaliseCA returns the certificates in a text as clean PEM. Its error ends a sentence about the text.
func NormaliseCA(text string) (string, error) {
	certificates, err := readCertificates(text)
	var clean []byte
	for _, certificate := range certificates {
		clean = append(clean, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return strings.TrimSpace(string(clean)), err
}

func readCertificates(text string) (certificates []*x509.Certificate, _ error) {
	if strings.Contains(text, "PRIVATE KEY-----") {
		return nil, errors.New("holds a private key, which must stay with the app; give only the certificate")
	}
	blocks := pemCertificate.FindAllStringSubmatch(strings.NewReplacer(`\n`, " ", `\r`, " ").Replace(text), -1)
	if strings.TrimSpace(text) != "" && len(blocks) < max(1, strings.Count(text, "BEGIN CERTIFICATE")) {
		return nil, errors.New("must be PEM text, from -----BEGIN CERTIFICATE----- to -----END CERTIFICATE-----")
	}
	for _, block := range blocks {
		der, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(block[1]), "")) // what is cut fails below
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, errors.New("is damaged or incomplete; copy all of it again")
		}
		certificates = append(certificates, certificate)
	}
	return certificates, nil
}

// trust says which certificates an app may show. The zero value is the usual check.
type trust struct {
	ca string // PEM, beside the system's authorities
	// The certificate may be for either name. The one in the Host header is asked for.
	dialled, named string
}

func trustFor(dialled, named *url.URL, ca string) trust {
	if dialled.Scheme != "https" || ca == "" && dialled.Hostname() == named.Hostname() {
		return trust{}
	}
	return trust{ca: ca, dialled: dialled.Hostname(), named: named.Hostname()}
}

func (t trust) config() *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	given, _ := readCertificates(t.ca) // checked when it was given; with none, less is trusted
	for _, certificate := range given {
		roots.AddCert(certificate)
	}
	verify := func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), DNSName: t.named}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		// The very certificate that was given needs no name, and many self-signed ones have none that would count.
		if slices.ContainsFunc(given, leaf.Equal) || leaf.VerifyHostname(t.dialled) == nil {
			options.DNSName = ""
		}
		if _, err := leaf.Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
	// VerifyConnection takes the place of the check that is skipped, which knows only one name.
	return &tls.Config{ServerName: t.named, InsecureSkipVerify: true, VerifyConnection: verify}
}

// Untrusted words a refused certificate, and what to do about it, as part of a sentence. where says how a
// certificate is given. For any other error it returns "".
func Untrusted(err error, where string) string {
	refused, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return ""
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](refused.Err); ok && invalid.Reason == x509.Expired {
		return "its certificate has expired, or is not valid yet"
	}
	if other, ok := errors.AsType[x509.HostnameError](refused.Err); ok {
		return "its certificate is not for " + other.Host +
			". Use its name in the URL or in a Host header, or trust this very certificate: " + where
	}
	return "its certificate is not trusted. To trust it, or the authority that signed it, " + where
}
