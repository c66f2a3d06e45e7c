package remote

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"
)

// InboxFlags adds --url and --token to a command. Once it runs, connect returns the inbox that they name.
func InboxFlags(command *cobra.Command) (connect func() (*Client, error)) {
	address := command.Flags().String("url", "", "the inbox's URL (default: $ONCEOVER_URL)")
	token := TokenFlag(command)
	return func() (*Client, error) {
		address := cmp.Or(*address, os.Getenv("ONCEOVER_URL"))
		if address == "" {
			return nil, errors.New("give the inbox's URL with --url or ONCEOVER_URL")
		}
		return New(address, *token)
	}
}
