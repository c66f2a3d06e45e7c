package hooks

import (
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pocketbase/dbx"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/operate/replica"
	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/store"
)

// Config is everything that the environment sets. It is read once, at start.
type Config struct {
	AdminEmail    string            `env:"ONCEOVER_ADMIN_EMAIL"`
	AdminPassword string            `env:"ONCEOVER_ADMIN_PASSWORD"`
	AdminToken    string            `env:"ONCEOVER_ADMIN_TOKEN"`
	File          string            `env:"ONCEOVER_CONFIG"`
	WebhookToken  string            `env:"ONCEOVER_WEBHOOK_TOKEN"`
	PublicURL     *url.URL          `env:"ONCEOVER_PUBLIC_URL"`
	Port          uint16            `env:"PORT"`
	MaxBody       settings.ByteSize `env:"ONCEOVER_MAX_BODY" envDefault:"25MiB"`

	MetricsToken string `env:"ONCEOVER_METRICS_TOKEN"`
	LogFormat    string `env:"ONCEOVER_LOG_FORMAT" envDefault:"text"`

	Forward forward.Config
	Relay   relay.Config
	Replica replica.Config
	// Settings are only checked here. What is in force comes from [settings.Service], which adds the page's.
	Settings settings.Values

	environment map[string]string
}

// LoadConfig reads the environment. An error names the variable at fault.
func LoadConfig() (Config, error) {
	environment, err := readEnvironment()
	if err != nil {
		return Config{}, err
	}
	config, err := settings.Parse[Config](environment)
	config.environment = environment
	if err != nil {
		return config, err
	}
	return config, config.check()
}

// pathPrefix matches a path that needs no escaping in a URL, a page or a cookie.
var pathPrefix = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

func (c *Config) check() error {
	if (c.AdminEmail == "") != (c.AdminPassword == "") {
		return errors.New("ONCEOVER_ADMIN_EMAIL and ONCEOVER_ADMIN_PASSWORD must be set together")
	}
	if u := c.PublicURL; u != nil {
		prefix := strings.TrimRight(u.Path, "/")
		if !isWebURL(u) || !pathPrefix.MatchString(prefix) || u.RawQuery != "" || u.Fragment != "" || u.User != nil {
			return errors.New("ONCEOVER_PUBLIC_URL must be a scheme, a host and at most a plain path, such as https://inbox.example.com or https://example.com/inbox")
		}
		c.PublicURL = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: prefix}
	}
	if !c.LogsJSON() && !strings.EqualFold(c.LogFormat, "text") {
		return errors.New("ONCEOVER_LOG_FORMAT must be text or json")
	}
	if c.MaxBody < 1000 || c.MaxBody > intake.MaxBody {
		return errors.New("ONCEOVER_MAX_BODY must be a size from 1kB to 25MiB, such as 2MiB")
	}
	return errors.Join(c.checkAdminToken(), c.Settings.Check(), c.Forward.Check(), c.Relay.Check(), c.Replica.Check())
}

// LogsJSON reports whether every line that the server prints is to be JSON.
func (c Config) LogsJSON() bool { return strings.EqualFold(c.LogFormat, "json") }

// Connect opens one of PocketBase's two databases.
func (c Config) Connect(path string) (*dbx.DB, error) {
	if c.Replica.URL != "" && path == store.FileIn(filepath.Dir(path)) {
		return sqlite.ConnectReplicated(path)
	}
	return sqlite.Connect(path)
}

func isWebURL(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }
