package forward_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/store"
)

// certify returns a certificate for these names, signed by another or by itself, and its PEM.
func certify(t *testing.T, by *tls.Certificate, until time.Time, names ...string) (tls.Certificate, string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	equal(t, "making a key", nil, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: until, DNSNames: names, IsCA: by == nil, BasicConstraintsValid: true}
	template.Subject.CommonName = rand.Text()
	if by == nil {
		by = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, by.Leaf, key.Public(), by.PrivateKey)
	equal(t, "making a certificate", nil, err)
	leaf, err := x509.ParseCertificate(der)
	equal(t, "reading it", nil, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// tlsApp answers with the names that it was asked for.
func tlsApp(t *testing.T, certificate tls.Certificate) string {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.TLS.ServerName == r.Host)
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func (f *fixture) test(settings fields) store.Answer {
	f.t.Helper()
	id, _ := f.add(settings)
	answer, err := f.Test(f.t.Context(), id)
	f.must(err)
	return answer
}

func TestACertificateIsTrustedOnlyByTheDestinationThatNamesIt(t *testing.T) {
	f := newFixture(t)
	tomorrow := time.Now().Add(24 * time.Hour)
	own, ownPEM := certify(t, nil, tomorrow)
	expired, expiredPEM := certify(t, nil, time.Now().Add(-time.Hour))
	authority, authorityPEM := certify(t, nil, tomorrow)
	signed, _ := certify(t, &authority, tomorrow, "shop.test")
	ownApp, signedApp, host := tlsApp(t, own), tlsApp(t, signed), map[string]string{"host": "shop.test"}
	for i, c := range []struct {
		settings fields
		want     string
	}{
		{fields{"url": ownApp, "ca": ownPEM}, "200 OK"},
		{fields{"url": ownApp}, "Certificate to trust"},
		{fields{"url": ownApp, "ca": strings.ReplaceAll(ownPEM, "\n", `\n`)}, "200 OK"},
		{fields{"url": ownApp, "ca": authorityPEM + strings.ReplaceAll(ownPEM, "\n", "\r\n  ")}, "200 OK"},
		{fields{"url": ownApp, "ca": authorityPEM}, "Not sent: its certificate"},
		{fields{"url": tlsApp(t, expired), "ca": expiredPEM}, "has expired"},
		{fields{"url": signedApp, "ca": authorityPEM, "headers": host}, "200 OK. true"},
		{fields{"url": signedApp, "ca": authorityPEM}, "is not for 127.0.0.1"},
		{fields{"url": signedApp, "headers": host}, "is not trusted"},
	} {
		if got := f.test(c.settings); !strings.Contains(got.Text+" "+got.Reply, c.want) {
			t.Errorf("case %d: got %+v, want %q", i, got, c.want)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	f := newFixture(t)
	id, _ := f.add(fields{"accept_statuses": "409, 302 302"})
	equal(t, "statuses", "[302 409]", fmt.Sprint(f.destination(id).AcceptStatuses))
	_, whole := certify(t, nil, time.Now())
	for want, settings := range map[string]fields{
		"private key":     {"ca": whole + "-----BEGIN PRIVATE KEY-----"},
		"must be PEM":     {"ca": "/etc/ssl/app.pem"},
		"damaged":         {"ca": whole[:100] + whole[140:]},
		"from 200 to 599": {"accept_statuses": []string{"3xx"}},
		"at most a port":  {"headers": map[string]string{"Host": "https://shop.test/"}},
	} {
		record := f.record(id)
		record.Load(settings)
		contains(t, fmt.Sprint(f.db.App.Save(record)), want)
	}
}

func TestASignatureOverTheURLIsMadeForTheHostHeader(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, func(r *http.Request, body []byte) error { return verifiers["twilio"](forwardtest.Secret, r, body) })
	answer, err := f.Test(t.Context(), f.front("twilio", forwardtest.Secret, to, fields{"headers": map[string]string{"Host": "shop.test"}}))
	f.must(err)
	equal(t, "answer: "+answer.Reply, true, answer.Delivered)
	equal(t, "host", "shop.test", to.requests[0].Host)
}

func TestADestinationsTimeoutReplacesTheServers(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"timeout_seconds": 1})
	receiver.Answer(forwardtest.Hang)
	answer, err := f.Test(t.Context(), id)
	f.must(err)
	equal(t, "answer", "No answer within 1s.", answer.Text)
}

func TestARedirectAfterTheWorkCanCountAsDelivered(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(nil)
	redirect := func(to string) { receiver.Answer(forwardtest.Status(http.StatusFound, "", "Location", to)) }
	redirect("https://accounts.google.com/ServiceLogin?continue=x")
	unseen := f.event("unseen")
	f.after(0)
	equal(t, "offered for a sign-in page", 0, f.destination(id).Redirect)
	redirect("https://script.googleusercontent.com/macros/echo?user_content_key=1")
	f.event("row1")
	f.after(0)
	f.restart()
	equal(t, "offered", http.StatusFound, f.destination(id).Redirect)

	accepted, err := f.AcceptRedirect(t.Context(), f.destination(id), func() error {
		f.must(destination.AcceptStatus(t.Context(), f.db.App, id, http.StatusFound))
		return f.Reload()
	})
	f.must(err)
	equal(t, "accepted", 1, accepted)
	equal(t, "the one that met the sign-in page", store.ForwardPending, f.only(unseen).State)
	f.after(time.Hour)
	equal(t, "requests", "unseen row1 unseen", order(receiver))
	d := f.destination(id)
	equal(t, "state", fmt.Sprint(2, forward.Healthy, 0), fmt.Sprint(d.Delivered, d.Health, d.Redirect))

	redirect("/users/sign_in")
	late := f.event("late")
	f.after(0)
	equal(t, "a sign-in page, with 302 accepted", store.ForwardPending, f.only(late).State)
}

// forwardProxy is an HTTP proxy that wants a password.
func forwardProxy(t *testing.T) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	plain := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{DisableKeepAlives: true}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dXNlcjpwYXNz":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			plain.ServeHTTP(w, r)
		default:
			far, err := net.Dial("tcp", r.Host)
			if err != nil {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			near, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			_, _ = io.Copy(near, far)
			_ = near.Close()
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), requests
}

func TestTheGuardHoldsThroughAProxy(t *testing.T) {
	f := newFixture(t)
	address, requests := forwardProxy(t)
	certificate, ca := certify(t, nil, time.Now().Add(time.Hour))
	secure, loopback := fields{"url": tlsApp(t, certificate), "ca": ca}, f.config.Allow
	right := httpclient.Proxy{Address: "http://user:pass@" + address}
	for i, c := range []struct {
		proxy    httpclient.Proxy
		blocked  bool
		settings fields
		want     string
		proxied  int64
	}{
		{right, false, nil, "200 OK", 1},
		{right, false, secure, "200 OK", 1},
		{right, true, nil, "is not a public address", 0},
		{right, true, secure, "is not a public address", 0},
		{right, true, fields{"url": "http://" + address}, "is not a public address", 0},
		{right, false, fields{"headers": map[string]string{"Host": address}}, "cannot pass on a Host header", 0},
		{httpclient.Proxy{Address: address}, false, secure, "ONCEOVER_FORWARD_PROXY answered 407", 1},
		{httpclient.Proxy{Address: address, Direct: "app.test, 127.0.0.1"}, false, nil, "200 OK", 0},
		{httpclient.Proxy{Address: address, Direct: "127.0.0.1"}, true, fields{"url": "http://" + address}, "is not a public address", 0},
	} {
		f.config.Proxy, f.config.Allow = c.proxy, loopback
		if c.blocked {
			f.config.Allow = nil
		}
		f.restart()
		contains(t, f.test(c.settings).Text, c.want)
		equal(t, fmt.Sprint("requests to the proxy in case ", i), c.proxied, requests.Swap(0))
	}
}

func TestAReusedConnectionThatTheAppClosesCostsNoTry(t *testing.T) {
	f := newFixture(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	defer listener.Close()
	go func() { // It answers one request on each connection, and closes it as the next begins to arrive.
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			reader := bufio.NewReader(connection)
			if r, err := http.ReadRequest(reader); err == nil {
				_, _ = io.Copy(io.Discard, r.Body)
				fmt.Fprint(connection, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
				_, _ = reader.ReadByte()
			}
			_ = connection.Close()
		}
	}()
	f.add(fields{"url": "http://" + listener.Addr().String(), "format": "original", "source": f.db.DefaultSource, "secret": ""})
	for i := range 6 {
		event := f.event(fmt.Sprint("e", i))
		f.after(0)
		got := f.only(event)
		equal(t, "state and tries", "delivered 1", fmt.Sprint(got.State, " ", got.Tries))
	}
}

func TestARequestThatCrashesTheAppIsNotRepeatedOnEveryIdleConnection(t *testing.T) {
	f := newFixture(t)
	_, receiver := f.add(nil)
	f.events("e", 16)
	f.after(0)
	receiver.Answer(forwardtest.Drop)
	event := f.event("poison")
	f.after(0)
	equal(t, "requests", true, len(receiver.Requests()) <= 16+2)
	equal(t, "tries", 1, f.only(event).Tries)
}

func TestDiscordIsAskedToReportAFailure(t *testing.T) {
	f := newFixture(t)
	to := newApp(t, trusting)
	f.test(fields{"format": "discord", "url": to.URL + "&wait=false"})
	equal(t, "URL", "/hooks?tenant=7&wait=true", to.requests[0].RequestURI)
}
