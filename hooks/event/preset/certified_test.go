package preset_test

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// No test opens these: the fetcher is a fake.
const (
	paypalCertificateURL = "https://api.paypal.com/v1/notifications/certs/CERT-1"
	snsCertificateURL    = "https://sns.eu-west-1.amazonaws.com/SimpleNotificationService-1.pem"
	snsConfirmURL        = "https://sns.eu-west-1.amazonaws.com/?Action=ConfirmSubscription&Token=made-up"
)

var senderKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		panic(err)
	}
	return key
})

type fakeFetcher struct {
	certificate      *x509.Certificate
	err              error
	fetched, visited []string
}

func newFetcher() *fakeFetcher {
	return &fakeFetcher{certificate: &x509.Certificate{
		PublicKey: &senderKey().PublicKey, Subject: pkix.Name{CommonName: "certs.paypal.com"}, NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.AddDate(1, 0, 0),
	}}
}

func (f *fakeFetcher) Certificate(url string) (*x509.Certificate, error) {
	f.fetched = append(f.fetched, url)
	return f.certificate, f.err
}

func (f *fakeFetcher) Visit(url string) error {
	f.visited = append(f.visited, url)
	return f.err
}

func signRSA(t testing.TB, algorithm crypto.Hash, text string) string {
	hash := algorithm.New()
	hash.Write([]byte(text))
	signature, err := rsa.SignPKCS1v15(nil, senderKey(), algorithm, hash.Sum(nil))
	equal(t, "signing", err, nil)
	return base64.StdEncoding.EncodeToString(signature)
}

// signCertified signs as PayPal or SNS does, for this source's webhook or topic.
func (s source) signCertified(t testing.TB, r preset.Request) preset.Request {
	if s.Name == "paypal" {
		r.Header = r.Header.Clone()
		id, at := rand.Text(), r.Now.Format(time.RFC3339)
		r.Header.Set("PayPal-Transmission-Id", id)
		r.Header.Set("PayPal-Transmission-Time", at)
		r.Header.Set("PayPal-Cert-Url", paypalCertificateURL)
		r.Header.Set("PayPal-Transmission-Sig", signRSA(t, crypto.SHA256, fmt.Sprint(id, "|", at, "|", s.settings.Secrets[0], "|", crc32.ChecksumIEEE(r.Body))))
		return r
	}
	message := map[string]string{"SignatureVersion": "2", "SigningCertURL": snsCertificateURL}
	equal(t, "reading the message", json.Unmarshal(r.Body, &message), nil)
	message["TopicArn"] = s.settings.Secrets[0]
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(message)) {
		if !strings.HasPrefix(name, "Sign") && name != "UnsubscribeURL" {
			text.WriteString(name + "\n" + message[name] + "\n")
		}
	}
	message["Signature"] = signRSA(t, map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}[message["SignatureVersion"]], text.String())
	r.Body, _ = json.Marshal(message)
	return r
}

func certifiedSource(t *testing.T, name string) (source, *fakeFetcher, preset.Request) {
	p, _ := preset.Find(name)
	s := exampleSource(t, p)
	r, _ := p.Example(preset.Example{Now: now})
	return s, s.settings.Fetcher.(*fakeFetcher), s.signCertified(t, r)
}

func TestACertifiedRequestNeedsItsCertificateAndItsBody(t *testing.T) {
	for _, name := range []string{"paypal", "aws-sns"} {
		s, fetcher, r := certifiedSource(t, name)
		s.accept(t, r)

		changed := r
		changed.Body = bytes.Replace(bytes.Replace(r.Body, []byte("49.00"), []byte("94.00"), 1), []byte("nightly"), []byte("weekly"), 1)
		s.refuse(t, changed, 401, preset.KindSignature, "does not match")
		late := r
		late.Now = now.AddDate(2, 0, 0)
		s.refuse(t, late, 401, preset.KindTimestamp, "valid from")

		fetcher.err = errors.New("no route")
		s.refuse(t, r, 503, preset.KindUnavailable, "no route")
		s.settings.Fetcher = nil
		s.refuse(t, r, 503, preset.KindUnavailable, "cannot be fetched")
	}
	s, fetcher, r := certifiedSource(t, "paypal")
	fetcher.certificate.Subject.CommonName = "paypal.com.example.com"
	s.refuse(t, r, 401, preset.KindSignature, "not issued to paypal.com")
}

func TestCertificatesComeOnlyFromTheSendersOwnHosts(t *testing.T) {
	for name, right := range map[string]string{"paypal": paypalCertificateURL, "aws-sns": snsCertificateURL} {
		for _, change := range [][2]string{
			{"https:", "http:"}, {".com/", ".com.example.com/"}, {".com/", ".com@example.com/"}, {".com/", ".com:8443/"}, {"https://", "https://example.com/"},
			{".com/", ".com/other/../"}, {"-1", "-1?x="}, {"sns.eu-west-1", "sns.s3-eu-west-1"}, {"api.paypal", "www.paypal"},
		} {
			wrong := strings.Replace(right, change[0], change[1], 1)
			if wrong == right {
				continue
			}
			s, fetcher, r := certifiedSource(t, name)
			r.Header.Set("PayPal-Cert-Url", wrong)
			r.Body = bytes.Replace(r.Body, []byte(right), []byte(wrong), 1)
			s.refuse(t, r, 401, preset.KindSignature, "own host")
			equal(t, "fetches for "+wrong, len(fetcher.fetched), 0)
		}
	}
}

func TestSNSConfirmsOnlyItsOwnTopicAtItsOwnHost(t *testing.T) {
	s, fetcher, _ := certifiedSource(t, "aws-sns")
	other, _, _ := certifiedSource(t, "aws-sns")
	confirmation := func(url string) preset.Request {
		return request(`{"Type":"SubscriptionConfirmation","MessageId":"m","Token":"made-up","SignatureVersion":"1","SubscribeURL":"` + url + `"}`)
	}
	s.refuse(t, other.signCertified(t, confirmation(snsConfirmURL)), 401, preset.KindSignature, "another topic")
	s.refuse(t, confirmation(snsConfirmURL), 401, preset.KindSignature, "raw message delivery")
	equal(t, "fetches", len(fetcher.fetched), 0)
	s.refuse(t, s.signCertified(t, confirmation("https://example.com/")), 401, preset.KindSignature, "not opened")
	equal(t, "visits", len(fetcher.visited), 0)

	result := s.accept(t, s.signCertified(t, confirmation(snsConfirmURL)))
	equal(t, "answer", fmt.Sprint(result.Reply.Status, len(result.Events), fetcher.visited), fmt.Sprint(200, 0, []string{snsConfirmURL}))
}
