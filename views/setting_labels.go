package views

import (
	"slices"
	"strings"

	"onceover/hooks/operate/settings"
)

// SettingLabels holds pairs: a setting's variable, and the label of its field.
var SettingLabels = []string{
	"ONCEOVER_MODEL_RPM", "Calls a minute",
	"ONCEOVER_MODEL_DAILY_LIMIT", "Calls a day",
	"ONCEOVER_MODEL_CONCURRENCY", "Calls at once",
	"ONCEOVER_MODEL_TIMEOUT", "Timeout",
	"ONCEOVER_MODEL_REASONING_EFFORT", "Reasoning effort",
	"ONCEOVER_MODEL_LANGUAGE", "Language",
	"ONCEOVER_MODEL_BUSINESS", "About your business",
	settings.Model, "Model",
	settings.Endpoint, "Endpoint",
	settings.Key, "API key",
	settings.Retention, "Days to keep bodies",
	settings.AlertURL, "Send alerts to",
	"ONCEOVER_ALERT_FORMAT", "Format",
}

// InLabels puts the fields' labels in place of the variables in a message.
func InLabels(message string) string {
	quoted := slices.Clone(SettingLabels)
	for i := 1; i < len(quoted); i += 2 {
		quoted[i] = "“" + quoted[i] + "”"
	}
	return strings.NewReplacer(quoted...).Replace(message)
}
