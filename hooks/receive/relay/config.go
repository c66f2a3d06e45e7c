// Package relay carries verified requests from edges to the main node through
// NATS JetStream, whose replication, de-duplication and durable consumer do the
// work. [Edge] publishes and [Service] consumes. docs/guides/edges.md describes both.
package relay

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go"
)

// The names in the broker. Edges and main nodes of different releases share them.
const (
	streamName   = "ONCEOVER"
	consumerName = "inbox"
	bucketName   = "ONCEOVER_SOURCES"
	sourcesKey   = "sources"

	requestsSubject = "onceover.requests"
	partsPrefix     = "onceover.parts."
	// These two are outside the stream, and are never stored.
	refusalsSubject = "onceover.refusals"
	changedSubject  = "onceover.sources-changed"
)

// Config says how to reach the broker, and what stream the main node keeps there.
type Config struct {
	// BrokerURL lists brokers, separated by commas. It may hold a password: never log it.
	BrokerURL string `env:"ONCEOVER_NATS_URL"`
	CredsFile string `env:"ONCEOVER_NATS_CREDS"`
	CAFile    string `env:"ONCEOVER_NATS_CA"`
	CertFile  string `env:"ONCEOVER_NATS_CERT"`
	KeyFile   string `env:"ONCEOVER_NATS_KEY"`
	// Replicas is how many brokers hold each message. With 1, a lost broker loses what waits.
	Replicas int `env:"ONCEOVER_NATS_REPLICAS" envDefault:"1"`
	// StreamSize bounds what may wait for the main node. Each broker reserves that much disk.
	StreamSize Size `env:"ONCEOVER_NATS_STREAM_SIZE" envDefault:"1GiB"`
}

// Size is a number of bytes, written as 500MB or 2 GiB.
type Size string

// bytes returns 0 for text that is no size.
func (s Size) bytes() int64 {
	n, err := humanize.ParseBytes(string(s))
	if err != nil || n > math.MaxInt64 {
		return 0
	}
	return int64(n)
}

// Check returns an error that names the variable at fault.
func (c Config) Check() error {
	switch {
	case c.Replicas < 1 || c.Replicas > 5:
		return errors.New("ONCEOVER_NATS_REPLICAS must be from 1 to 5")
	case c.StreamSize.bytes() < maxMessage:
		return errors.New("ONCEOVER_NATS_STREAM_SIZE must be a size of at least 1MiB, such as 500MiB or 10GiB")
	case c.BrokerURL == "":
		return nil
	case slices.ContainsFunc(strings.Split(strings.Trim(c.BrokerURL, ", "), ","), badBrokerURL):
		return errors.New("ONCEOVER_NATS_URL must be URLs such as nats://host:4222, separated by commas; percent-encode any , / ? # or % in a password")
	}
	_, err := c.credentials()
	return err
}

// badBrokerURL keeps from the client every URL that it would repeat in an error.
func badBrokerURL(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "nats://" + text
	}
	u, err := url.Parse(text)
	return err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" ||
		!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme)
}

// credentials returns the client's options with the files checked. They are read
// again at each connection, so a renewed file needs no restart.
func (c Config) credentials() (nats.Options, error) {
	options := nats.GetDefaultOptions()
	options.Servers = strings.FieldsFunc(c.BrokerURL, func(r rune) bool { return r == ',' || r == ' ' })
	for _, file := range []struct {
		variable, path string
		apply          nats.Option
	}{
		{"ONCEOVER_NATS_CREDS", c.CredsFile, nats.UserCredentials(c.CredsFile)},
		{"ONCEOVER_NATS_CA", c.CAFile, nats.RootCAs(c.CAFile)},
		{"ONCEOVER_NATS_CERT with ONCEOVER_NATS_KEY", cmp.Or(c.CertFile, c.KeyFile), nats.ClientCert(c.CertFile, c.KeyFile)},
	} {
		// The cause is left out: it repeats the value, which may be a pasted key.
		if file.path != "" && file.apply(&options) != nil {
			return options, fmt.Errorf("%s must be the path of a file that can be read, in the right format", file.variable)
		}
	}
	return options, nil
}
