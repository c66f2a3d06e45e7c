package hooks

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
)

// applyEnvironment creates the first admin and sets the default source's token.
func applyEnvironment(app core.App, config Config) error {
	if config.AdminEmail != "" {
		if err := account.CreateFirstAdmin(app, config.AdminEmail, config.AdminPassword); err != nil {
			return fmt.Errorf("create the admin from ONCEOVER_ADMIN_EMAIL and ONCEOVER_ADMIN_PASSWORD: %w", err)
		}
	}
	if config.WebhookToken == "" {
		return nil
	}
	source, err := app.FindFirstRecordByData("sources", "slug", store.DefaultSlug)
	if err == nil && source.GetString("secret") != config.WebhookToken {
		source.Set("secret", config.WebhookToken)
		err = app.Save(source)
	}
	if err != nil {
		return fmt.Errorf("apply ONCEOVER_WEBHOOK_TOKEN: %w", err)
	}
	return nil
}
