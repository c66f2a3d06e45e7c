package manifest

import (
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/operate/settings"
)

const settingsSection = "settings"

// The groups of the section settings. A file decides all of a group that it has, and nothing of the others.
const (
	modelGroup     = "model"
	retentionGroup = "retention"
	alertsGroup    = "alerts"
	digestGroup    = "digest"
	backupsGroup   = "backups"
	mailGroup      = "mail"
	proxyGroup     = "trusted_proxy"
)

var groups = []string{modelGroup, retentionGroup, alertsGroup, digestGroup, backupsGroup, mailGroup, proxyGroup}

type valueType int

const (
	textType valueType = iota
	numberType
	flagType
	listType
)

// settingField is one value of the section.
type settingField struct {
	path string
	// variable is its name, if the settings page has it.
	variable string
	// errorKey is what the digest's or PocketBase's rules call it.
	errorKey string
	is       valueType
	// standard is what it goes back to when it is left out.
	standard string
	// secret tells whether a value must not be shown. It is nil if none is a secret.
	secret func(string) bool
	// sticky secrets stay when they are left out.
	sticky bool
	// sentTo is the path of what a sticky secret was given for. When that changes, the secret must be given again.
	sentTo string
}

func always(string) bool { return true }

func notMailto(text string) bool { return !strings.HasPrefix(text, "mailto:") }

func hasPassword(text string) bool {
	u, err := url.Parse(text)
	return err != nil || u.User != nil
}

var settingFields = []settingField{
	{path: "model.name", variable: settings.Model},
	{path: "model.endpoint", variable: settings.Endpoint, secret: hasPassword},
	{path: "model.key", variable: settings.Key, secret: always, sticky: true},
	{path: "model.calls_per_minute", variable: settings.CallsPerMinute, is: numberType},
	{path: "model.calls_per_day", variable: settings.CallsPerDay, is: numberType},
	{path: "model.calls_at_once", variable: settings.CallsAtOnce, is: numberType},
	{path: "model.timeout", variable: settings.CallTimeout},
	{path: "model.reasoning_effort", variable: settings.ReasoningEffort},
	{path: "model.language", variable: settings.Language},
	{path: "model.business", variable: settings.Business},

	{path: "retention.days", variable: settings.Retention, is: numberType},

	{path: "alerts.url", variable: settings.AlertURL, secret: notMailto},
	{path: "alerts.format", variable: settings.AlertFormat},

	{path: "digest.destination"},
	{path: "digest.addresses", errorKey: "addresses", is: listType},
	{path: "digest.at", errorKey: "at", standard: "08:00"},
	{path: "digest.zone", errorKey: "zone", standard: "UTC"},

	{path: "backups.schedule", standard: dailyBackup},
	{path: "backups.keep", is: numberType, standard: "3"},
	{path: "backups.s3.endpoint", errorKey: "backups.s3.endpoint", secret: hasPassword},
	{path: "backups.s3.bucket", errorKey: "backups.s3.bucket"},
	{path: "backups.s3.region", errorKey: "backups.s3.region"},
	{path: "backups.s3.access_key", errorKey: "backups.s3.accessKey", secret: always},
	{path: "backups.s3.secret", errorKey: "backups.s3.secret",
		secret: always, sticky: true, sentTo: "backups.s3.access_key"},
	{path: "backups.s3.path_style", is: flagType},

	{path: "mail.host", errorKey: "smtp.host"},
	{path: "mail.port", errorKey: "smtp.port", is: numberType, standard: "587"},
	{path: "mail.tls", is: flagType},
	{path: "mail.username"},
	{path: "mail.password", secret: always, sticky: true, sentTo: "mail.host"},
	{path: "mail.auth_method", errorKey: "smtp.authMethod", standard: "PLAIN"},
	{path: "mail.local_name", errorKey: "smtp.localName"},
	{path: "mail.sender_name", errorKey: "meta.senderName", standard: "Support"},
	{path: "mail.sender_address", errorKey: "meta.senderAddress", standard: "support@example.com"},

	{path: "trusted_proxy.headers", is: listType},
	{path: "trusted_proxy.use_leftmost", is: flagType},
}

func (f settingField) hides(text string) bool { return text != "" && f.secret != nil && f.secret(text) }

func (f settingField) shown(text string) string {
	if f.hides(text) {
		return hidden
	}
	return text
}

// fieldsUnder returns the fields of a group, or of a part of one such as backups.s3.
func fieldsUnder(path string) []settingField {
	outside := func(f settingField) bool { return !strings.HasPrefix(f.path, path+".") }
	return slices.DeleteFunc(slices.Clone(settingFields), outside)
}

// pathOf returns the path of the setting with a variable's name or an error's key. Any other name stays as it is.
func pathOf(name string) string {
	for _, f := range settingFields {
		if f.variable == name || f.errorKey == name {
			return f.path
		}
	}
	return name
}

// settingValues holds settings by their paths, each as text. A flag is "true" or empty, and a list has commas.
type settingValues map[string]string

const listSeparator = ", "

func (v settingValues) list(path string) []string {
	if v[path] == "" {
		return nil
	}
	return strings.Split(v[path], listSeparator)
}

// differ reports whether any field under a path has another value in other.
func (v settingValues) differ(other settingValues, path string) bool {
	return slices.ContainsFunc(fieldsUnder(path), func(f settingField) bool { return v[f.path] != other[f.path] })
}

func flagText(on bool) string {
	if on {
		return "true"
	}
	return ""
}
