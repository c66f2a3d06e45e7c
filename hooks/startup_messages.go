package hooks

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"onceover/hooks/receive/replay"
	"onceover/hooks/source"
)

// ownAddress is the URL at which a person reading the terminal finds the inbox.
func ownAddress(e *core.ServeEvent, config Config, serve *cobra.Command) string {
	if config.PublicURL != nil {
		return config.PublicURL.String()
	}
	address := *e.Listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	switch flags := serve.Flags(); {
	case flags.NArg() > 0:
		return "https://" + flags.Arg(0) // a domain, for which PocketBase gets a certificate
	case flags.Changed("https"):
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// printWelcome leaves out its plain lines where a program reads the output.
func printWelcome(e *core.ServeEvent, address string, first *source.Source, config Config) {
	slog.Info("started", "listening", e.Listener.Addr().String(), "data", e.App.DataDir())
	var out io.Writer = os.Stdout
	if config.LogsJSON() {
		out = io.Discard
	}
	fmt.Fprintf(out, "\nOnceover is ready.\n\n  Sign in:  %s/login\n", address)
	if first == nil || first.Archived {
		return
	}
	advice := fmt.Sprintf("set ONCEOVER_WEBHOOK_TOKEN, or open it at %s/sources/%s/edit", address, first.ID)
	if first.Closed() && config.PublicURL != nil {
		fmt.Fprintln(out)
		slog.Warn("the URL /webhook has no secret, and with a public URL it refuses every request; " + advice)
		return
	}
	fmt.Fprintf(out, "  Try it:   %s\n\n", replay.CurlLine(address, !first.Unchecked()))
	switch {
	case first.Closed():
		slog.Info("the URL /webhook takes requests only from this machine, or inside this container; for others, " + advice)
	case first.Open():
		slog.Warn("the URL /webhook is open: anyone who knows it can add events; set ONCEOVER_WEBHOOK_TOKEN to close it")
	}
}

// printSetUpLink stands in for PocketBase's installer, which would also open a browser.
func printSetUpLink(installer *core.Record, address string, config Config) error {
	token, err := installer.NewStaticAuthToken(30 * time.Minute)
	if err != nil {
		return err
	}
	const advice = "There is no admin yet. Open this link within 30 minutes to make one"
	if link := address + "/_/#/pbinstall/" + token; config.LogsJSON() {
		slog.Warn(advice, "link", link)
	} else {
		fmt.Printf("\n%s:\n\n  %s\n\n", advice, link)
	}
	return nil
}
