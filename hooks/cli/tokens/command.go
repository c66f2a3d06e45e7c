// Package tokens is `onceover token`.
package tokens

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/store"
)

// Opener runs work on the data folder that --dir names. With mayBeNew, an empty folder gets its database.
type Opener func(mayBeNew bool, work func(*store.Store) error) error

// Command is `onceover token`.
func Command(open Opener) *cobra.Command {
	command := &cobra.Command{
		Use:   "token",
		Short: "Makes, lists and revokes the tokens that programs use",
		Long:  "Makes, lists and revokes the tokens that programs use. It works on the data folder (--dir), also while the inbox runs.",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(createCommand(open), listCommand(open), revokeCommand(open))
	return command
}

func createCommand(open Opener) *cobra.Command {
	var spec token.Spec
	command := &cobra.Command{
		Use:   "create NAME --scope read|admin",
		Short: "Makes a token and prints it, this once",
		Example: `  onceover token create laptop --scope read --source stripe --bodies --expires 90d
  export ONCEOVER_TOKEN=$(onceover token create deploy --scope admin --dir /data)`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			spec.Name = args[0]
			if command.Flags().Changed("source") && len(spec.Sources) == 0 {
				return errors.New("--source is empty; leave it out for a token that covers every source")
			}
			return open(true, func(s *store.Store) error {
				text, err := token.Issue(audit.AsCommand(command.Context()), s, spec)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintln(command.OutOrStdout(), text)
				return err
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&spec.Scope, "scope", "", "read: what a viewer sees; admin: also the configuration and the records API")
	flags.StringSliceVar(&spec.Sources, "source", nil, "limit it to the source with this `slug`; may be repeated")
	flags.BoolVar(&spec.Bodies, "bodies", false, "let a reading token have whole bodies, with the secrets in them")
	flags.StringVar(&spec.Expires, "expires", "", "a period such as 90d, or a date such as 2030-01-31 (default: never)")
	_ = command.MarkFlagRequired("scope") // fails only for an unknown flag
	return command
}

func listCommand(open Opener) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Lists the tokens, with their last use",
		Example: "  onceover token list --dir /data",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return open(false, func(s *store.Store) error {
				tokens, err := s.Tokens(command.Context())
				if err != nil {
					return err
				}
				sources, err := s.Sources(command.Context())
				if err != nil {
					return err
				}
				table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "NAME\tSCOPE\tSOURCES\tLAST USED\tEXPIRES\tSTATE")
				for _, t := range tokens {
					slugs := cmp.Or(strings.Join(token.Slugs(t, sources), ","), "all")
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", t.Name, token.Permission(t), slugs,
						orNever(t.UsedAt), orNever(t.ExpiresAt), stateOf(t, s.Clock.Now()))
				}
				return table.Flush()
			})
		},
	}
}

func stateOf(t store.Token, now time.Time) string {
	switch {
	case !t.RevokedAt.IsZero():
		return "revoked"
	case t.Expired(now):
		return "expired"
	}
	return "active"
}

func orNever(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04")
}

func revokeCommand(open Opener) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke NAME",
		Short:   "Ends a token at once",
		Example: "  onceover token revoke laptop",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return open(false, func(s *store.Store) error {
				t, err := token.Named(command.Context(), s, args[0])
				if errors.Is(err, store.ErrNotFound) {
					return fmt.Errorf("no active token is named %q; see onceover token list", args[0])
				}
				if err != nil {
					return err
				}
				if err := token.Revoke(audit.AsCommand(command.Context()), s, t); err != nil {
					return err
				}
				_, err = fmt.Fprintf(command.OutOrStdout(), "Revoked %s.\n", t.Name)
				return err
			})
		},
	}
}
