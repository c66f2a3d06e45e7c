package monitor

import (
	"cmp"
	"net/url"
	"strings"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/variable"
)

// Config says where alerts go.
type Config struct {
	AlertURL    *url.URL `env:"ONCEOVER_ALERT_URL"` // a secret; nil for none
	AlertFormat string   `env:"ONCEOVER_ALERT_FORMAT"`
}

// Check returns a [variable.Error], and never quotes the URL.
func (c Config) Check() error {
	u := c.AlertURL
	switch {
	case !c.kind().IsChat():
		return variable.Invalid("ONCEOVER_ALERT_FORMAT", "must be "+kind.Names(kind.Chats()))
	case u == nil:
	case c.isMailto() != c.kind().ByMail:
		return variable.Error{Name: "ONCEOVER_ALERT_FORMAT", Other: "ONCEOVER_ALERT_URL",
			Problem: "must be email if %s begins with mailto:, and only then"}
	case c.isMailto():
		if _, err := chat.Recipients(u.String()); err != nil {
			return variable.Invalid("ONCEOVER_ALERT_URL", "is not a list of addresses. "+err.Error())
		}
	case u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return variable.Invalid("ONCEOVER_ALERT_URL", "must be a whole URL that begins with https:// or http://, or mailto: and addresses")
	}
	return nil
}

func (c Config) isMailto() bool { return c.AlertURL != nil && c.AlertURL.Scheme == "mailto" }

func (c Config) kind() *kind.Kind { return kind.Of(c.Format()) }

// Format returns the format in force, in lower case.
func (c Config) Format() string {
	if c.AlertFormat == "" && c.isMailto() {
		return kind.Email.Name
	}
	return cmp.Or(strings.ToLower(c.AlertFormat), kind.Slack.Name)
}
