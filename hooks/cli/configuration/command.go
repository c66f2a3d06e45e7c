// Package configuration is `onceover export` and `onceover apply`.
package configuration

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"onceover/hooks/cli/remote"
	"onceover/hooks/event/payload"
	"onceover/hooks/operate/manifest"
)

// ExportCommand is `onceover export URL`.
func ExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export URL",
		Short: "Prints an inbox's configuration as YAML",
		Long: `Prints an inbox's sources, destinations, wordings, expectations and settings as YAML, for onceover apply.
Each secret is written as ${NAME}, so the file can go into git. It needs an admin token.`,
		Example: "  onceover export https://inbox.example.com > onceover.yaml",
		Args:    cobra.ExactArgs(1),
	}
	token := remote.TokenFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		inbox, err := remote.New(args[0], *token)
		if err != nil {
			return err
		}
		var exported manifest.Document
		if err := inbox.Get(command.Context(), manifest.Path, nil, &exported); err != nil {
			return err
		}
		if exported.YAML == "" {
			return fmt.Errorf("%s did not answer as Onceover does", inbox.URL)
		}
		_, err = io.WriteString(command.OutOrStdout(), exported.YAML)
		return err
	}
	return command
}

// ApplyCommand is `onceover apply URL FILE`.
func ApplyCommand() *cobra.Command {
	var dryRun, prune, exitCode bool
	command := &cobra.Command{
		Use:   "apply URL FILE",
		Short: "Makes an inbox's configuration match a YAML file",
		Long: `Makes an inbox's configuration match a file such as onceover export writes; - is standard input.
All of the file is applied or none of it, and applying it again changes nothing. It needs an admin token.

Each ${NAME} comes from this command's environment, or from the file that NAME_FILE names.
A saved secret stays as it is while its variable is unset.
What the file does not list stays too, unless --prune is given.`,
		Example: `  onceover apply https://inbox.example.com onceover.yaml --dry-run
  SOURCE_STRIPE_SECRET=whsec_example onceover apply https://inbox.example.com onceover.yaml`,
		Args: cobra.ExactArgs(2),
	}
	token := remote.TokenFlag(command)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and show the difference, and change nothing")
	command.Flags().BoolVar(&prune, "prune", false, "delete what the file's sections do not list; a source with events is archived")
	command.Flags().BoolVar(&exitCode, "exit-code", false, "with --dry-run, exit with 1 if there is a difference")
	command.RunE = func(command *cobra.Command, args []string) error {
		if exitCode && !dryRun {
			return errors.New("--exit-code needs --dry-run")
		}
		inbox, err := remote.New(args[0], *token)
		if err != nil {
			return err
		}
		name, request, err := read(args[1], command.InOrStdin())
		if err != nil {
			return err
		}
		request.DryRun = dryRun
		request.Prune = prune
		var result manifest.Outcome
		if err := inbox.Post(command.Context(), manifest.Path, request, &result); err != nil {
			return err
		}
		if err := result.Err(name); err != nil {
			return err
		}
		printOutcome(command.OutOrStdout(), result, name, dryRun)
		if exitCode && len(result.Changes) > 0 {
			return fmt.Errorf("the inbox differs from %s", name)
		}
		return nil
	}
	return command
}

// read reads a file or, for -, standard input. name is what messages call it.
func read(path string, input io.Reader) (name string, request manifest.Request, err error) {
	name = "standard input"
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return "", request, err
		}
		defer opened.Close()
		name = path
		input = opened
	}
	request, err = manifest.Read(name, input)
	return name, request, err
}

var signs = map[string]string{
	manifest.Created: "+", manifest.Updated: "~", manifest.Deleted: "-", manifest.Archived: "-",
}

func printOutcome(out io.Writer, o manifest.Outcome, path string, dryRun bool) {
	shown := func(text string) string { return cmp.Or(payload.Line(text, 2000), "(none)") }
	for _, c := range o.Changes {
		fmt.Fprintf(out, "%s %s %s\n", signs[c.Action], c.Action, c.Record)
		for _, d := range c.Fields {
			if c.Action == manifest.Created {
				fmt.Fprintf(out, "    %s: %s\n", d.Field, shown(d.New))
			} else {
				fmt.Fprintf(out, "    %s: %s -> %s\n", d.Field, shown(d.Old), shown(d.New))
			}
		}
	}
	for _, note := range o.Notes {
		fmt.Fprintf(out, "%s, line %d: %s\n", path, note.Line, note.Message)
	}
	if len(o.Unset) > 0 {
		fmt.Fprintf(out, "Not set, so the saved values stay: %s.\n", strings.Join(o.Unset, ", "))
	}
	if len(o.Unlisted) > 0 {
		fmt.Fprintf(out, "Not in the file, and kept unless you give --prune: %s.\n", strings.Join(o.Unlisted, ", "))
	}
	switch count := english.Plural(len(o.Changes), "change", ""); {
	case len(o.Changes) == 0:
		fmt.Fprintln(out, "No changes.")
	case dryRun:
		fmt.Fprintf(out, "%s to make. This was a dry run, and made none.\n", count)
	default:
		fmt.Fprintf(out, "Made %s.\n", count)
	}
}
