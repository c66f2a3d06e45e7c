// Package listen is `onceover listen`: it pulls sources' events from an inbox and
// posts them to a local app, one at a time for each source, as their senders made them.
package listen

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"onceover/hooks/cli/remote"
	"onceover/hooks/platform/clock"
)

// Command is `onceover listen URL`.
func Command() *cobra.Command {
	common := listener{clock: new(clock.Clock)}
	var sources []string
	var statePath string
	command := &cobra.Command{
		Use:   "listen URL --source SLUG --to URL",
		Short: "Posts sources' events to an app on this machine",
		Long: `Posts sources' events to an app on this machine, as their senders made them, signed with a local secret.
It needs only an outgoing connection. It remembers its place, so events that came while it was stopped
or the machine slept follow when it is back, and it waits for an app that is down.

Press Enter to send the last event again. Type s and Enter to skip one that the app does not take.`,
		Example: `  onceover listen https://inbox.example.com --source stripe --to http://localhost:3000/webhook
  onceover listen https://inbox.example.com --source stripe=/stripe,shop=/shopify \
    --to http://localhost:3000 --type 'invoice.*,orders/paid'`,
		Args: cobra.ExactArgs(1),
	}
	token, flags := remote.TokenFlag(command), command.Flags()
	flags.StringSliceVar(&sources, "source", nil, "the `slugs` of the sources, each with =/PATH if the app has a route for it; a token that is limited to one needs none")
	flags.StringSliceVar(&common.types, "type", nil, "only events of these `types`, in which * stands for any text")
	app := remote.AddAppFlags(command, 5*time.Minute) // long enough for a breakpoint
	flags.StringVar(&common.secret, "secret", "", "sign with this (default: a made-up secret, the same on every run)")
	flags.StringVar(&common.since, "since", "", "begin with the stored events of this `period`, such as 30m or 1d (default: new events only)")
	flags.StringVar(&statePath, "state", "", "the `file` that keeps the cursor (default: one in your configuration folder)")
	_ = command.MarkFlagRequired("to") // fails only for an unknown flag

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if common.inbox, err = remote.New(args[0], *token); err != nil {
			return err
		}
		if common.app, err = app.App(); err != nil {
			return err
		}
		common.secret = strings.TrimSpace(common.secret)
		common.since = strings.TrimSpace(common.since)
		if _, err := clock.ParseMoment("--since", common.since, common.clock.Now()); err != nil {
			return err
		}
		common.terminal = &terminal{out: command.OutOrStdout()}
		listeners, err := listenersOf(common, sources, statePath)
		if err != nil {
			return err
		}
		common.terminal.readKeys(command.InOrStdin(), listeners[0].keys)

		stopped, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		group, ctx := errgroup.WithContext(stopped)
		for _, l := range listeners {
			group.Go(func() error { return l.run(ctx) })
		}
		if err := group.Wait(); stopped.Err() == nil {
			return err
		}
		return nil
	}
	return command
}

// listenersOf gives each source its own copy of a listener, since each has its own secret and cursor.
func listenersOf(common listener, sources []string, statePath string) (listeners []*listener, err error) {
	if len(sources) == 0 {
		sources = []string{""}
	}
	if len(sources) > 1 && (common.secret != "" || statePath != "") {
		return nil, errors.New("--secret and --state are for one source; leave them out, or run the command once for each")
	}
	for _, source := range sources {
		l := common
		slug, path, _ := strings.Cut(source, "=")
		l.slug, l.named, l.keys = strings.ToLower(strings.TrimSpace(slug)), len(sources) > 1, make(chan key)
		if slices.ContainsFunc(listeners, func(other *listener) bool { return other.slug == l.slug }) {
			return nil, fmt.Errorf("--source names %q twice", l.slug)
		}
		if l.app, err = common.app.At(strings.TrimSpace(path)); err != nil {
			return nil, fmt.Errorf("--source %s: %w", l.slug, err)
		}
		if l.state, err = loadState(statePath, l.inbox.URL.String(), l.slug, l.app.To.String()); err != nil {
			return nil, err
		}
		listeners = append(listeners, &l)
	}
	return listeners, nil
}
