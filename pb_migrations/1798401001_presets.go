package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Some events get other ids from here on, so the end of the log is noted. And a tolerance is now refused where the
// sender signs no time, which would keep a source that has one from being saved.
func init() {
	m.Register(execute(`
		INSERT INTO cursors SELECT 'release 2', seq FROM log_end;

		UPDATE sources SET options = json_remove(options, '$.tolerance')
		WHERE iif(json_valid(options), options ->> '$.tolerance', NULL) IS NOT NULL AND preset NOT IN (
			'bigcommerce', 'calendly', 'custom', 'discord', 'gitlab', 'grafana', 'hubspot', 'linear', 'mailchimp', 'mailgun',
			'monday', 'paddle', 'sendgrid', 'slack', 'standard-webhooks', 'stripe', 'twitch', 'zendesk', 'zoom');
	`), irreversible)
}
