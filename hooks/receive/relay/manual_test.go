package relay

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

func TestTheManualsBrokersSyncEveryWrite(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "guides", "edges.md"))
	must(t, err)
	commands := regexp.MustCompile(`(?m)^ *(?:bin/)?nats-server (--.*?)( &)?$`).FindAllStringSubmatch(strings.ReplaceAll(string(manual), "\\\n", ""), -1)
	if len(commands) == 0 {
		t.Fatal("the manual starts no broker")
	}
	for _, command := range commands {
		// nats-server's own reader of flags and files takes the command, as if it were run in a checkout.
		args := strings.Fields(strings.NewReplacer("$n", "1", "docs/", harness.Root()+"/docs/").Replace(command[1]))
		options, err := server.ConfigureOptions(flag.NewFlagSet("", flag.ContinueOnError), args, nil, nil, nil)
		must(t, err)
		broker := relaytest.Start(t, func(o *server.Options) { o.JetStream, o.SyncAlways = options.JetStream, options.SyncAlways })
		if config := broker.JetStreamConfig(); config == nil || !config.SyncAlways {
			t.Errorf("%s runs with %+v", command[0], config)
		}
	}
}
