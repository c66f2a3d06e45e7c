// Package listen is `onceover listen`: it pulls a source's events from an inbox and
// posts them to a local app, one at a time, as their sender made them.
package listen

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"onceover/hooks/cli/remote"
	"onceover/hooks/deliver/stream"
)

// Command is `onceover listen URL`.
func Command() *cobra.Command {
	var l listener
	var statePath string
	command := &cobra.Command{
		Use:   "listen URL --source SLUG --to URL",
		Short: "Posts a source's events to an app on this machine",
		Long: `Posts a source's events to an app on this machine, as their sender made them, signed with a local secret.
It needs only an outgoing connection. It remembers its place, so events that came while it was stopped
or the machine slept follow when it is back, and it waits for an app that is down.

Press Enter to send the last event again. Type s and Enter to skip one that the app does not take.`,
		Example: "  onceover listen https://inbox.example.com --source stripe --to http://localhost:3000/webhook",
		Args:    cobra.ExactArgs(1),
	}
	token, flags := remote.TokenFlag(command), command.Flags()
	flags.StringVar(&l.slug, "source", "", "the `slug` of the source; a token that is limited to one needs none")
	app := remote.AddAppFlags(command, 5*time.Minute) // long enough for a breakpoint
	flags.StringVar(&l.secret, "secret", "", "sign with this (default: a made-up secret, the same on every run)")
	flags.StringVar(&l.since, "since", "", "begin with the stored events of this `period`, such as 30m or 1d (default: new events only)")
	flags.StringVar(&statePath, "state", "", "the `file` that keeps the cursor (default: one in your configuration folder)")
	_ = command.MarkFlagRequired("to") // fails only for an unknown flag

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if l.inbox, err = remote.New(args[0], *token); err != nil {
			return err
		}
		if l.app, err = app.App(); err != nil {
			return err
		}
		l.slug = strings.ToLower(strings.TrimSpace(l.slug))
		l.secret = strings.TrimSpace(l.secret)
		l.since = strings.TrimSpace(l.since)
		if _, err := stream.ParseSince(l.since, l.clock.Now()); err != nil && l.since != "" {
			return fmt.Errorf("--%w", err)
		}
		if l.state, err = loadState(statePath, l.inbox.URL.String(), l.slug, l.app.To.String()); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		l.out = command.OutOrStdout()
		l.keys = readKeys(command.InOrStdin())
		err = l.run(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return nil
		}
		return err
	}
	return command
}
