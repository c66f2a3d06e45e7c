// Package operate has the commands that run an inbox from a terminal, through /api/v1.
package operate

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"onceover/hooks/cli/remote"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
)

// Commands returns them all.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		group("events", "Finds, resends, exports and erases events",
			listEvents(), showEvent(), waitForEvent(), resendEvents(), eraseEvents(), exportPerson()),
		group("resends", "Follows or cancels a resend", showResend(), cancelResend()),
		group("forwards", "Lists, retries and skips a destination's forwards", listForwards(), retryForwards(),
			skipForwards()),
		group("held", "Lists, checks and deletes a source's held requests", listHeld(), checkHeld(), deleteHeld()),
		catchUp(), totals(), outages(), status(),
	}
}

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, Example: commands[0].Example,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	g.AddCommand(commands...)
	return g
}

// run is one command: its flags and, once it runs, its inbox. Results go to the standard output, and questions and
// progress to the standard error: the real one, since PocketBase silences the command's.
type run struct {
	*cobra.Command
	inbox             *remote.Client
	json, yes, dryRun bool
	clock             clock.Clock
}

// newRun takes as many arguments as use names after the command.
func newRun(use, short, example string) *run {
	return &run{Command: &cobra.Command{Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "),
		Args: cobra.ExactArgs(strings.Count(use, " "))}}
}

// does adds the flags that every command has, and returns the command.
func (r *run) does(work func(args []string) error) *cobra.Command {
	address, token := r.Flags().String("url", "", "the inbox's URL (default: $ONCEOVER_URL)"), remote.TokenFlag(r.Command)
	r.Flags().BoolVar(&r.json, "json", false, "print the inbox's answer as JSON")
	r.RunE = func(_ *cobra.Command, args []string) error {
		address := cmp.Or(*address, os.Getenv("ONCEOVER_URL"))
		if address == "" {
			return errors.New("give the inbox's URL with --url or ONCEOVER_URL")
		}
		inbox, err := remote.New(address, *token)
		if err != nil {
			return err
		}
		r.inbox = inbox.Patient()
		return work(args)
	}
	return r.Command
}

func (r *run) addDryRun() { r.Flags().BoolVar(&r.dryRun, "dry-run", false, "only count") }

// addYes is for a command that asks first.
func (r *run) addYes() {
	r.addDryRun()
	r.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask")
}

func (r *run) required(name, usage string) *string {
	value := r.Flags().String(name, "", usage)
	_ = r.MarkFlagRequired(name) // it has just been added
	return value
}

func route(parts ...string) string {
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	return "/api/v1/" + strings.Join(parts, "/")
}

func (r *run) get(path string, query url.Values) (gjson.Result, error) {
	var answer json.RawMessage
	err := r.inbox.Get(r.Context(), path, query, &answer)
	return gjson.ParseBytes(answer), err
}

// request has the fields of every POST. Each route takes some of them.
type request struct {
	DryRun      bool              `json:"dry_run,omitempty"`
	Destination string            `json:"destination,omitempty"`
	Filter      map[string]string `json:"filter,omitempty"`
	Through     *int64            `json:"through,omitempty"`
	KeepIDs     bool              `json:"keep_ids,omitempty"`
	Person      string            `json:"person,omitempty"`
	Include     []string          `json:"include,omitempty"`
	Exclude     []string          `json:"exclude,omitempty"`
	Since       string            `json:"since,omitempty"`
}

func (r *run) post(path string, body request) (gjson.Result, error) {
	var answer json.RawMessage
	err := r.inbox.Post(r.Context(), path, body, &answer)
	return gjson.ParseBytes(answer), err
}

// confirmed makes a request once the person has agreed to its dry run, which describe words. The request then leaves
// out what has arrived since. With --dry-run it prints that, and done is false.
func (r *run) confirmed(
	path string, body request, describe func(gjson.Result) string,
) (_ gjson.Result, done bool, _ error) {
	if r.dryRun || !r.yes {
		body.DryRun = true
		counted, err := r.post(path, body)
		if err != nil {
			return counted, false, err
		}
		if r.dryRun {
			r.print(counted, describe(counted)+"\nThis was a dry run, and changed nothing.")
			return counted, false, nil
		}
		fmt.Fprintf(os.Stderr, "%s\nGo on? [y/N] ", describe(counted))
		line, _ := bufio.NewReader(r.InOrStdin()).ReadString('\n') // no answer is no
		if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line))) {
			return counted, false, errors.New("nothing was done; add --yes to go on without being asked")
		}
		body.DryRun = false
		if through := counted.Get("through"); through.Exists() {
			body.Through = new(through.Int())
		}
	}
	answer, err := r.post(path, body)
	return answer, err == nil, err
}

// print gives the answer itself with --json, and otherwise the text.
func (r *run) print(answer gjson.Result, text string) {
	if r.json {
		text = answer.Raw
	}
	fmt.Fprintln(r.OutOrStdout(), strings.TrimRight(text, "\n"))
}

func (r *run) progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

// table has a row for each item of a list. A column is a heading, a colon, and a path in the item.
func table(list gjson.Result, columns ...string) string {
	if len(list.Array()) == 0 {
		return "There are none.\n"
	}
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cell func(heading, path string) string) {
		cells := make([]string, len(columns))
		for i, column := range columns {
			heading, path, _ := strings.Cut(column, ":")
			cells[i] = cell(heading, path)
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	row(func(heading, _ string) string { return heading })
	for _, item := range list.Array() {
		row(func(_, path string) string { return cmp.Or(show(item.Get(path)), "-") })
	}
	_ = out.Flush() // a builder takes everything
	return text.String()
}

// show gives a time in this machine's zone, and other text without what a terminal would obey.
func show(value gjson.Result) string {
	if at, err := time.Parse(time.RFC3339, value.Str); err == nil {
		return at.Local().Format(time.DateTime)
	}
	return payload.Line(value.String(), 300)
}

// more says how to get a list's next page, if it has one.
func more(page gjson.Result) string {
	if next := show(page.Get("next")); next != "" {
		return "There are older ones: add --after " + next
	}
	return ""
}
