package relay

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"onceover/hooks/receive/relay/relaytest"
)

func TestCheckNamesTheVariableAndNeverItsValue(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", "broker", "broker:4222", "NATS://u:p%2Cw@a:4222/ , tls://token@[::1]:4222,", "wss://a"} {
		if err := (Config{BrokerURL: url, Replicas: 3, StreamSize: "2 gb"}).Check(); err != nil {
			t.Errorf("%q: %v", url, err)
		}
	}
	for _, c := range []struct {
		variable string
		change   func(*Config)
	}{
		{"URL", func(c *Config) { c.BrokerURL = "http://u:hunter2@a" }},
		{"URL", func(c *Config) { c.BrokerURL = "nats://u:hunter2%@a" }},
		{"URL", func(c *Config) { c.BrokerURL = "nats://u:hunter2,x@a" }},
		{"URL", func(c *Config) { c.BrokerURL = "nats://hunter2:1#x@a" }},
		{"URL", func(c *Config) { c.BrokerURL = "," }},
		{"REPLICAS", func(c *Config) { c.Replicas = 0 }},
		{"REPLICAS", func(c *Config) { c.Replicas = 6 }},
		{"STREAM_SIZE", func(c *Config) { c.StreamSize = "500" }},
		{"STREAM_SIZE", func(c *Config) { c.StreamSize = "15EiB" }},
		{"CREDS", func(c *Config) { c.CredsFile = "hunter2" }},
		{"CA", func(c *Config) { c.CAFile = "config.go" }},
		{"CERT", func(c *Config) { c.KeyFile = "hunter2" }},
	} {
		config := configFor("nats://a")
		c.change(&config)
		if err := config.Check(); err == nil || !strings.Contains(err.Error(), "ONCEOVER_NATS_"+c.variable) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func writeFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// selfSigned writes a certificate for loopback that is its own authority.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})), writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

// expectWay checks that the broker turns the wrong settings away for the cause, and works with the right ones.
func expectWay(t *testing.T, wrong Config, cause string, right Config) {
	t.Helper()
	n := newNode(t, wrong)
	n.running.Go(n.Run)
	if status := n.awaitStatus(cause); status.Connected || strings.Contains(status.Sentence, "hunter2") {
		t.Errorf("%+v", status)
	}
	must(t, right.Check())
	n.restart(right)
	startEdge(t, right).post(`{"event_id":"a"}`)
	n.awaitDeliveries(1)
}

func TestAPasswordOverTLSWithAClientCertificate(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	broker := relaytest.Start(t, func(o *server.Options) {
		var err error
		o.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true})
		must(t, err)
		o.TLSTimeout, o.Username, o.Password = 60, "inbox", "hunter2,/"
	})
	right := configFor("tls://inbox:hunter2%2C%2F@" + broker.Addr())
	right.CAFile, right.CertFile, right.KeyFile = cert, cert, key
	wrong := right
	wrong.CAFile, _ = selfSigned(t)
	expectWay(t, wrong, "unknown authority", right)
}

func TestACredentialsFile(t *testing.T) {
	t.Parallel()
	identity := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		must(t, err)
		public, err := pair.PublicKey()
		must(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, issuer nkeys.KeyPair) string {
		token, err := claims.Encode(issuer)
		must(t, err)
		return token
	}
	operator, operatorID := identity(nkeys.CreateOperator)
	_, systemID := identity(nkeys.CreateAccount)
	account, accountID := identity(nkeys.CreateAccount)
	user, userID := identity(nkeys.CreateUser)
	accountClaims := jwt.NewAccountClaims(accountID)
	accountClaims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, Streams: -1, Consumer: -1}
	accounts := &server.MemAccResolver{}
	must(t, accounts.Store(accountID, sign(accountClaims, operator)))
	must(t, accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	broker := relaytest.Start(t, func(o *server.Options) {
		o.TrustedOperators = []*jwt.OperatorClaims{jwt.NewOperatorClaims(operatorID)}
		o.AccountResolver, o.SystemAccount = accounts, systemID
	})

	seed, err := user.Seed()
	must(t, err)
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	must(t, err)
	right := configFor(broker.URL())
	right.CredsFile = writeFile(t, creds)
	expectWay(t, configFor("nats://inbox:hunter2@"+broker.Addr()), "Authorization Violation", right)
}
