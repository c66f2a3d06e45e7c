package hooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/platform/variable"
	"onceover/hooks/store"
)

// secretVariables may each be given as NAME_FILE. A URL is among them if it can hold a password.
var secretVariables = []string{
	"ONCEOVER_ADMIN_EMAIL", "ONCEOVER_ADMIN_PASSWORD", token.AdminVariable, "ONCEOVER_WEBHOOK_TOKEN",
	"ONCEOVER_METRICS_TOKEN", "ONCEOVER_ALERT_URL", "ONCEOVER_NATS_URL", "ONCEOVER_REPLICA_URL",
	"OPENAI_API_KEY", "OPENAI_BASE_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
	"ONCEOVER_FORWARD_PROXY",
}

// readEnvironment returns the variables with the secrets from their files, and without the spaces and line ends
// that pasting adds to values. A password keeps its own.
func readEnvironment() (map[string]string, error) {
	environment := env.ToMap(os.Environ())
	for _, name := range secretVariables {
		value, _, err := variable.Lookup(name)
		if err != nil {
			return nil, err
		}
		environment[name] = value
	}
	for name, value := range environment {
		if name != "ONCEOVER_ADMIN_PASSWORD" {
			environment[name] = strings.TrimSpace(value)
		}
	}
	return environment, nil
}

func (c *Config) checkAdminToken() error {
	if c.AdminToken == "" {
		return nil
	}
	if c.AdminToken == c.WebhookToken || c.AdminToken == c.MetricsToken {
		return errors.New("ONCEOVER_ADMIN_TOKEN must differ from ONCEOVER_WEBHOOK_TOKEN and ONCEOVER_METRICS_TOKEN, which others are given")
	}
	return token.CheckAdminText(c.AdminToken)
}

const configFlag = "config"

func addConfigFlag(serve *cobra.Command) {
	serve.Flags().String(configFlag, "", "a YAML file to apply before the first request (default: $ONCEOVER_CONFIG)")
}

// readFile comes first, so that an instance with an unreadable file never stands by to take over from a good one.
func (h *host) readFile() error {
	if h.config.File == "" {
		return nil
	}
	file, err := os.Open(h.config.File)
	if err != nil {
		return fmt.Errorf("read the file that --config or ONCEOVER_CONFIG names: %w", err)
	}
	defer file.Close()
	h.file, err = manifest.Read(h.config.File, file)
	return err
}

// configuration is what a file is applied to, and an export is made of.
func (in *inbox) configuration() manifest.Inbox {
	return manifest.Inbox{App: in.app, Scope: store.AllSources(), FixedToken: in.config.WebhookToken != "",
		Store: in.store, Settings: in.settings, Digests: in.digests}
}

// addConfig applies the server's own file, and sets up its admin token. Call it once every part is built, so that
// the file has the same effects as with `onceover apply`, and before the routes are added.
func (in *inbox) addConfig() error {
	in.adminToken = token.NewFromVariable(in.config.AdminToken)
	path, request := in.config.File, in.file
	if path == "" {
		return nil
	}
	ctx := audit.WithActor(context.Background(), audit.Actor{Who: path, Via: store.ViaFile})
	target := in.configuration()
	target.App = audit.Watch(ctx, in.app, in.store)
	outcome, err := target.Apply(ctx, request)
	if err != nil {
		return fmt.Errorf("apply %s: %w", path, err)
	}
	if err := outcome.Err(path); err != nil {
		return err
	}
	in.owned = outcome.Owned
	in.owned.File = path
	in.settings.SetByFile(in.owned.Settings)
	logOutcome(path, outcome)
	return nil
}

func logOutcome(path string, outcome manifest.Outcome) {
	log := slog.With("file", path)
	for _, change := range outcome.Changes {
		log.Info("changed the configuration", "action", change.Action, "record", change.Record)
	}
	for _, note := range outcome.Notes {
		log.Warn(note.Message, "line", note.Line)
	}
	for _, name := range outcome.Unset {
		log.Warn("a variable is not set, so the saved value stays; on an empty data folder, that stops the start",
			"variable", name)
	}
	log.Info("applied the configuration", "changes", len(outcome.Changes), "unlisted", len(outcome.Unlisted))
}
