// Package send is `onceover send`: it posts a preset's example, signed as its sender would sign it.
package send

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"onceover/hooks/cli/remote"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
)

type flags struct {
	app                   *remote.AppFlags
	secret, options, body string
	number, times         int
	list                  bool
	clock                 clock.Clock
}

// Command is `onceover send PRESET [TYPE]`.
func Command() *cobra.Command {
	var f flags
	command := &cobra.Command{
		Use:   "send PRESET [TYPE] --to URL",
		Short: "Posts a made-up event, signed as its sender would sign it",
		Long: `Posts a made-up event to any URL, signed as its sender would sign it, so that an app can be tried with no
account at the sender. It needs no inbox, and fails unless the answer is 2xx
or among --accept-statuses.`,
		Example: `  onceover send --list
  onceover send stripe --list
  onceover send stripe invoice.paid --to http://localhost:3000/webhook --secret whsec_example
  onceover send shopify orders/paid --to http://localhost:3000/shopify --secret s3cret
  onceover send shopify onceover.test --to http://localhost:3000/shopify --secret s3cret
  onceover send github push --to http://localhost:3000/github --secret s3cret --body push.json --times 2`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			if len(args) == 0 {
				if f.list {
					return list(out, preset.All())
				}
				return errors.New("name a preset, such as stripe; onceover send --list shows them all")
			}
			kind, known := preset.Find(strings.ToLower(strings.TrimSpace(args[0])))
			switch {
			case !known:
				return errors.New("the first argument must be a preset, such as stripe; onceover send --list shows them all")
			case f.list:
				return list(out, []*preset.Preset{kind})
			}
			return f.send(command.Context(), out, kind, strings.Join(args[1:], ""))
		},
	}
	set := command.Flags()
	f.app = remote.AddAppFlags(command, time.Minute)
	set.StringVar(&f.secret, "secret", "", "sign with this (default: a made-up secret, which is printed)")
	set.StringVar(&f.body, "body", "", "a `file` to send in place of the example's body; TYPE can then be any")
	set.StringVar(&f.options, "options", "", "a source's options as `JSON`, such as the rules of a custom one")
	set.IntVar(&f.number, "number", 0, "goes into the event's id: the same number is the same event (default: random)")
	set.IntVar(&f.times, "times", 1, "send the event so many times, as a sender that retries does")
	set.BoolVar(&f.list, "list", false, "list the presets and their types, and send nothing")
	return command
}

func list(out io.Writer, kinds []*preset.Preset) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, kind := range kinds {
		separator := ", "
		if len(kinds) == 1 {
			separator = "\n\t"
		}
		fmt.Fprintf(table, "%s\t%s\n", kind.Name, strings.Join(kind.ExampleTypes(), separator))
	}
	return table.Flush()
}

// exampleOf finds a type in any letter case. An example's name may add a remark in brackets to its type.
func exampleOf(kind *preset.Preset, wanted string) (string, error) {
	names := append(kind.ExampleTypes(), preset.TestType)
	for _, withoutRemark := range []bool{false, true} {
		for _, name := range names {
			eventType := name
			if withoutRemark {
				eventType, _, _ = strings.Cut(name, " (")
			}
			if wanted == "" || strings.EqualFold(eventType, wanted) {
				return name, nil
			}
		}
	}
	return "", fmt.Errorf("%s has no example of %q; there are: %s. To send a payload of your own, add --body FILE", kind.Name, wanted, strings.Join(names, ", "))
}

func (f *flags) send(ctx context.Context, out io.Writer, kind *preset.Preset, eventType string) (err error) {
	example := preset.Example{Number: f.number, Now: f.clock.Now()}
	if example.Number == 0 {
		example.Number = 100_000 + rand.IntN(900_000)
	}
	eventType = strings.TrimSpace(eventType)
	if example.Type, err = exampleOf(kind, eventType); err != nil && f.body == "" {
		return err
	}
	ownType := err != nil
	app, err := f.app.App()
	if err != nil {
		return err
	}
	example.URL = app.URL
	if f.times < 1 || f.number < 0 {
		return errors.New("--times and --number must be at least 1")
	}
	var body []byte
	if f.body != "" {
		if body, err = os.ReadFile(f.body); err != nil {
			return fmt.Errorf("--body: %w", err)
		}
	}
	options, err := f.readOptions(kind)
	if err != nil {
		return err
	}
	secret, err := f.secretFor(out, kind, options)
	if err != nil {
		return err
	}

	for example.Attempt = 1; example.Attempt <= f.times; example.Attempt++ {
		r, _ := kind.Example(example)
		r.Now = f.clock.Now()
		if body != nil {
			r.Body = body
		}
		if ownType {
			kind.SetType(r.Header, eventType)
		}
		what := describe(kind, r, options)
		if secret != "" {
			if r, err = kind.Sign(r, options, secret); err != nil {
				return fmt.Errorf("sign the request: %w", err)
			}
		}
		r.Header = preset.Spelled(r.Header, options)
		answer, err := app.Post(ctx, r)
		if err != nil {
			return fmt.Errorf("no answer from %s: %w", app.To.Host, err)
		}
		fmt.Fprintf(out, "%s  %s\n", answer, what)
		if answer.Text != "" {
			fmt.Fprintf(out, "     %s\n", answer.Text)
		}
		if !answer.OK {
			return fmt.Errorf("%s answered %d", app.To.Host, answer.Status)
		}
	}
	return nil
}

func (f *flags) readOptions(kind *preset.Preset) (options preset.Options, err error) {
	if f.options != "" {
		decoder := json.NewDecoder(strings.NewReader(f.options))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(&options); err == nil {
			err = kind.CheckOptions(kind.Complete(options))
		}
	}
	if err != nil {
		return options, fmt.Errorf("--options: %w", err)
	}
	return options, nil
}

// secretFor returns what to sign with, or "" to send unsigned, and says so where the person did not choose it.
func (f *flags) secretFor(out io.Writer, kind *preset.Preset, options preset.Options) (string, error) {
	given := strings.TrimSpace(f.secret)
	signing, verifying := kind.ExampleSecrets(options)
	switch {
	case !kind.CanSign(options, signing):
		fmt.Fprintf(out, "Only %s has the key that signs its requests, so this one is not signed.\n", kind.Title)
		return "", nil
	case given != "" && !kind.CanSign(options, given):
		return "", errors.New("--secret cannot sign in this sender's scheme; give a private key, or leave it out to have a pair made up")
	case given != "" || kind.IsOpen(preset.Settings{Options: options}):
		return given, nil
	case signing != verifying:
		fmt.Fprintf(out, "Signing with a made-up pair of keys. Give the app the public one, and --secret the private one.\n  Public:   %s\n  Private:  %s\n", verifying, signing)
	default:
		fmt.Fprintf(out, "Signing with a made-up secret, since there is no --secret: %s\n", signing)
	}
	return signing, nil
}

// describe gives the type, id and summary that an inbox would find in a request.
func describe(kind *preset.Preset, r preset.Request, options preset.Options) string {
	found, refusal := kind.Preview(r, options)
	if refusal != nil || len(found.Events) == 0 {
		return kind.Title
	}
	event := found.Events[0]
	return strings.TrimSpace(fmt.Sprintf("%s [%s]  %s", event.Type, event.ID, event.Summary))
}
