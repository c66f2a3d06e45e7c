// Package catchup is `onceover catch-up`.
package catchup

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"onceover/hooks/cli/remote"
)

type request struct {
	Since  string `json:"since"`
	DryRun bool   `json:"dry_run"`
}

type count struct {
	Count      int                           `json:"count"`
	Partial    bool                          `json:"partial"`
	From       time.Time                     `json:"from"`
	NotChecked *struct{ From, To time.Time } `json:"not_checked"`
	Started    bool                          `json:"started"`
}

// Command is `onceover catch-up SOURCE`.
func Command() *cobra.Command {
	var asked request
	var asJSON bool
	command := &cobra.Command{
		Use:   "catch-up SOURCE",
		Short: "Recovers the events that a sender lists and that never arrived",
		Long: `Counts the events that a source's sender lists and the inbox lacks, and has the inbox recover them.
The source, named by its slug, needs an api_key. The command needs an admin token.

Without --since, it looks back to when the source was added.`,
		Example: `  onceover catch-up stripe --url https://inbox.example.com --dry-run
  onceover catch-up stripe --since 7d`,
		Args: cobra.ExactArgs(1),
	}
	connect := remote.InboxFlags(command)
	command.Flags().StringVar(&asked.Since, "since", "", "how far to look back: a period such as 7d, a date, or an RFC 3339 time")
	command.Flags().BoolVar(&asked.DryRun, "dry-run", false, "only count")
	command.Flags().BoolVar(&asJSON, "json", false, "print the inbox's answer as JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		inbox, err := connect()
		if err != nil {
			return err
		}
		var answer json.RawMessage
		path := "/api/v1/sources/" + url.PathEscape(args[0]) + "/catch-up"
		if err := inbox.Post(command.Context(), path, asked, &answer); err != nil {
			return err
		}
		if asJSON {
			_, err := fmt.Fprintf(command.OutOrStdout(), "%s\n", answer)
			return err
		}
		var found count
		if err := json.Unmarshal(answer, &found); err != nil {
			return fmt.Errorf("%s did not answer as Onceover does", inbox.URL)
		}
		found.print(command.OutOrStdout())
		return nil
	}
	return command
}

func (c count) print(out io.Writer) {
	events := english.Plural(c.Count, "event is", "events are")
	switch {
	case c.From.IsZero():
		fmt.Fprintln(out, "The sender's API gives no count just now.")
	case c.Partial:
		fmt.Fprintf(out, "At least %s missing; the count did not reach the end of the list.\n", events)
	default:
		fmt.Fprintf(out, "%s missing since %s.\n", events, c.From.Format(time.RFC3339))
	}
	if gap := c.NotChecked; gap != nil {
		fmt.Fprintf(out, "Not checked: %s to %s, which the sender no longer lists.\n",
			gap.From.Format(time.RFC3339), gap.To.Format(time.RFC3339))
	}
	if c.Started {
		fmt.Fprintln(out, "Catch-up has started. The source's page shows how far it is.")
	} else {
		fmt.Fprintln(out, "This was a dry run, and recovered nothing.")
	}
}
