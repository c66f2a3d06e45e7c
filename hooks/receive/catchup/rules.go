package catchup

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
	"onceover/hooks/store/record"
)

var (
	keyPattern      = regexp.MustCompile(`^[!-~]*$`)
	endpointPattern = regexp.MustCompile(`^[\w-]{0,100}$`)
	ownerPattern    = regexp.MustCompile(`^([\w-]{1,100})?$`)
	// A name of dots alone would lead to another path of the API.
	repositoryPattern = regexp.MustCompile(`^([\w-]{1,100}/\.*[\w-][\w.-]{0,99})?$`)
)

// givenMark is where a record remembers that its key was given in this save.
const givenMark = "@api_key given"

// BindRules adds the rules for a source's key and its catch_up options. They need the source's own to run first.
func BindRules(app core.App) {
	save := func(e *core.RecordEvent) error {
		if _, _, err := normalise(e.Record); err != nil {
			return err
		}
		return e.Next()
	}
	app.OnRecordCreate("sources").BindFunc(save)
	app.OnRecordUpdate("sources").BindFunc(save)
	app.OnRecordUpdateRequest("sources").BindFunc(func(e *core.RecordRequestEvent) error {
		request, err := e.RequestInfo()
		if err != nil {
			return err
		}
		if _, given := request.Body["api_key"]; given {
			KeyGiven(e.Record)
		}
		return e.Next()
	})
	app.OnRecordEnrich("sources").BindFunc(func(e *core.RecordEnrichEvent) error {
		if e.Record.GetString("api_key") != "" {
			e.Record.Set("api_key", record.Hidden)
		}
		return e.Next()
	})
}

// KeyGiven says that whoever saves a source has just given its key, and so may also say where it goes. The record
// cannot tell a key that was pasted again from one that was left alone.
func KeyGiven(source *core.Record) {
	source.SetRaw(givenMark, strings.TrimSpace(source.GetString("api_key")) != record.Hidden)
}

// normalise tidies a source's key and options in its record, and returns them. It refuses what could not work, and
// a saved key that would go to another host.
func normalise(source *core.Record) (key string, c preset.CatchUp, err error) {
	before := source.Original()
	key = strings.TrimPrefix(strings.TrimSpace(source.GetString("api_key")), "Bearer ")
	if key == record.Hidden {
		if key = before.GetString("api_key"); key == "" {
			return "", c, record.Invalid("api_key", "A saved key is not shown, so it cannot be copied. Paste the key itself.")
		}
	}
	options := optionsOf(source)
	c = tidy(options.CatchUp)
	sender := senders[source.GetString("preset")]
	switch {
	case sender == nil && (key != "" || c != preset.CatchUp{}):
		return "", c, record.Invalid("api_key", "An api_key and catch_up are only for "+senderNames()+".")
	case sender == nil:
		return "", c, nil
	case !keyPattern.MatchString(key):
		return "", c, record.Invalid("api_key", "The key has a space or another odd character inside. Copy it again.")
	}
	if err := sender.checkKey(key); err != nil {
		return "", c, record.Invalid("api_key", err.Error())
	}
	if problem := checkOptions(sender, c); problem != "" {
		return "", c, record.Invalid("options", problem)
	}
	moved := c.APIURL != optionsOf(before).CatchUp.APIURL || source.GetString("preset") != before.GetString("preset")
	if moved && key != "" && key == before.GetString("api_key") && !source.GetBool(givenMark) {
		return "", c, record.Invalid("api_key", "The saved api_key goes only to the address that it was given for. Give it again with the new one.")
	}
	source.Set("api_key", key)
	if c != options.CatchUp {
		options.CatchUp = c
		source.Set("options", options)
	}
	return key, c, nil
}

func optionsOf(source *core.Record) (options preset.Options) {
	_ = source.UnmarshalJSONField("options", &options) // the source's own rules refuse unreadable ones
	return options
}

// tidy also takes the address of a repository's or an organization's page.
func tidy(c preset.CatchUp) preset.CatchUp {
	name := func(text string) string {
		text = strings.TrimSpace(text)
		if u, err := url.Parse(text); err == nil && u.Host != "" {
			text = u.Path
		}
		return strings.TrimSuffix(strings.Trim(strings.TrimPrefix(text, "github.com/"), "/"), ".git")
	}
	return preset.CatchUp{Repository: name(c.Repository), Organization: name(c.Organization),
		Endpoint: preset.EndpointID(strings.TrimSpace(string(c.Endpoint))),
		APIURL:   strings.TrimRight(strings.TrimSpace(c.APIURL), "/")}
}

func checkOptions(sender *Sender, c preset.CatchUp) (problem string) {
	switch {
	case !sender.NeedsOwner && c.Repository+c.Organization != "":
		return "In catch_up, this sender takes no repository or organization."
	case c.Repository != "" && c.Organization != "":
		return "In catch_up, give the repository or the organization, whichever has the webhook, and not both."
	case !repositoryPattern.MatchString(c.Repository):
		return "In catch_up, write the repository as owner/name."
	case !ownerPattern.MatchString(c.Organization):
		return "In catch_up, write the organization as it stands in its URL."
	case !endpointPattern.MatchString(string(c.Endpoint)):
		return "In catch_up, the endpoint is the sender's id of the webhook, and not its URL. Leave it empty to have it found."
	case c.APIURL != "" && !isAPIURL(c.APIURL):
		return "In catch_up, the api_url must be like https://github.example.com/api/v3, with no password or query. Only a private host may use http://."
	}
	return ""
}

// isAPIURL keeps the key from crossing the internet in clear.
func isAPIURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?# ") {
		return false
	}
	private := !strings.ContainsAny(u.Hostname(), ".:")
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		private = addr.IsLoopback() || addr.IsPrivate()
	}
	return u.Scheme == "https" || u.Scheme == "http" && private
}
