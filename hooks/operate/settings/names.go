package settings

import (
	"cmp"
	"net/url"
)

// The settings that a page can change.
const (
	Model           = "ONCEOVER_MODEL"
	Endpoint        = "OPENAI_BASE_URL"
	Key             = "OPENAI_API_KEY"
	CallsPerMinute  = "ONCEOVER_MODEL_RPM"
	CallsPerDay     = "ONCEOVER_MODEL_DAILY_LIMIT"
	CallsAtOnce     = "ONCEOVER_MODEL_CONCURRENCY"
	CallTimeout     = "ONCEOVER_MODEL_TIMEOUT"
	ReasoningEffort = "ONCEOVER_MODEL_REASONING_EFFORT"
	Language        = "ONCEOVER_MODEL_LANGUAGE"
	Business        = "ONCEOVER_MODEL_BUSINESS"
	Retention       = "ONCEOVER_RETENTION_DAYS"
	AlertURL        = "ONCEOVER_ALERT_URL"
	AlertFormat     = "ONCEOVER_ALERT_FORMAT"

	// keyEndpoint is the one endpoint to which the saved key may be sent.
	keyEndpoint = "endpoint of the key"
)

var labels = map[string]string{
	Model:           "Model",
	Endpoint:        "Endpoint",
	Key:             "API key",
	CallsPerMinute:  "Calls a minute",
	CallsPerDay:     "Calls a day",
	CallsAtOnce:     "Calls at once",
	CallTimeout:     "Timeout",
	ReasoningEffort: "Reasoning effort",
	Language:        "Language",
	Business:        "About your business",
	Retention:       "Days to keep bodies",
	AlertURL:        "Send alerts to",
	AlertFormat:     "Format",
}

// Label is what pages call a setting. One that is on no page goes by its variable's name.
func Label(name string) string { return cmp.Or(labels[name], name) }

// Quoted is Label as it stands in a sentence.
func Quoted(name string) string {
	if label, has := labels[name]; has {
		return "“" + label + "”"
	}
	return name
}

// Section is a group of settings that are saved together.
type Section string

// The sections.
const (
	ModelSection     Section = "model"
	RetentionSection Section = "retention"
	AlertsSection    Section = "alerts"
)

// sections says how the audit trail words a change to each.
var sections = []struct {
	Section
	action string
	names  []string
}{
	{ModelSection, "Changed the model’s settings", []string{Model, Endpoint, Key, keyEndpoint,
		CallsPerMinute, CallsPerDay, CallsAtOnce, CallTimeout, ReasoningEffort, Language, Business}},
	{RetentionSection, "Changed retention", []string{Retention}},
	{AlertsSection, "Changed the alert channel", []string{AlertURL, AlertFormat}},
}

// Of returns those of a page's values that are in the section.
func (s Section) Of(values url.Values) url.Values {
	its := url.Values{}
	for _, section := range sections {
		for _, name := range section.names {
			if section.Section == s && values.Has(name) {
				its[name] = values[name]
			}
		}
	}
	return its
}
