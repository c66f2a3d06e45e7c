package model

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"onceover/hooks/platform/variable"
	"onceover/hooks/platform/worker"
)

// MostAtOnce is the most calls that may be out at once.
const MostAtOnce = 256

// Config is the model's settings. The defaults fit the smaller free tiers.
type Config struct {
	// Name is the model. With none, nothing is called and the rest is not checked.
	Name    string `env:"ONCEOVER_MODEL"`
	BaseURL string `env:"OPENAI_BASE_URL" envDefault:"https://api.openai.com/v1"`
	APIKey  string `env:"OPENAI_API_KEY"`

	// CallTimeout bounds a whole call. Too low, and a cold model never finishes.
	CallTimeout time.Duration `env:"ONCEOVER_MODEL_TIMEOUT" envDefault:"90s"`
	CallsAtOnce int           `env:"ONCEOVER_MODEL_CONCURRENCY" envDefault:"2"`
	// 0 lifts either limit.
	CallsPerMinute int `env:"ONCEOVER_MODEL_RPM" envDefault:"15"`
	CallsPerDay    int `env:"ONCEOVER_MODEL_DAILY_LIMIT" envDefault:"50"`
	// CallBackoff is the shortest wait after a failure. The others are multiples of it.
	CallBackoff time.Duration `env:"ONCEOVER_MODEL_BACKOFF" envDefault:"1s"`
	// ReasoningEffort is sent only when set, since its values vary by model.
	ReasoningEffort string `env:"ONCEOVER_MODEL_REASONING_EFFORT"`

	// Language and Business go into every prompt. Either may be empty.
	Language string `env:"ONCEOVER_MODEL_LANGUAGE"`
	Business string `env:"ONCEOVER_MODEL_BUSINESS"`
}

// SameCall reports whether two configurations call the same model in the same way.
func (c Config) SameCall(other Config) bool {
	return c.Name == other.Name && c.Endpoint() == other.Endpoint() && c.APIKey == other.APIKey &&
		c.ReasoningEffort == other.ReasoningEffort
}

// Check returns a [variable.Error].
func (c Config) Check() error {
	switch {
	case c.CallTimeout <= 0 || c.CallTimeout > time.Hour:
		return variable.Invalid("ONCEOVER_MODEL_TIMEOUT", "must be above zero and at most 1h, such as 90s")
	case c.CallsAtOnce < 1 || c.CallsAtOnce > MostAtOnce:
		return variable.Invalid("ONCEOVER_MODEL_CONCURRENCY", "must be from 1 to 256")
	case c.CallsPerMinute < 0:
		return variable.Invalid("ONCEOVER_MODEL_RPM", "must be a number of calls, or 0 for no limit")
	case c.CallsPerDay < 0:
		return variable.Invalid("ONCEOVER_MODEL_DAILY_LIMIT", "must be a number of calls, or 0 for no limit")
	case c.CallBackoff < time.Millisecond || c.CallBackoff > time.Minute:
		return variable.Invalid("ONCEOVER_MODEL_BACKOFF", "must be from 1ms to 1m")
	case utf8.RuneCountInString(c.Language) > 40:
		return variable.Invalid("ONCEOVER_MODEL_LANGUAGE", "must be the name of a language, such as German")
	case utf8.RuneCountInString(c.Business) > 300:
		return variable.Invalid("ONCEOVER_MODEL_BUSINESS", "must be at most 300 characters")
	case c.Name == "":
		return nil
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return variable.Invalid("OPENAI_API_KEY", "must be the key alone, with no spaces or special characters")
	}
	u, err := url.Parse(c.BaseURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.ContainsAny(c.BaseURL, "?#") {
		return variable.Invalid("OPENAI_BASE_URL", "must be an http or https URL with no query, such as https://api.openai.com/v1")
	}
	return nil
}

// Endpoint returns the base URL without the path that a copy from a curl example would have at its end.
func (c Config) Endpoint() string {
	return strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/chat/completions")
}

// account is a short hash of the provider's settings. A saved wait applies only to the same account, so
// that one provider's wait does not hold up the next. It is too short to give the key away.
func (c Config) account() string {
	sum := sha256.Sum256([]byte(c.Endpoint() + "\n" + c.Name + "\n" + c.APIKey))
	return hex.EncodeToString(sum[:3])
}

// Schedule returns waits that are multiples of CallBackoff.
func (c Config) Schedule(multiples ...time.Duration) worker.Schedule {
	waits := make(worker.Schedule, len(multiples))
	for i, multiple := range multiples {
		waits[i] = multiple * c.CallBackoff
	}
	return waits
}
