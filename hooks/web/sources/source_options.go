package sources

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"onceover/hooks/event/preset"
	"onceover/hooks/web"
)

// A form's fields have the names that the options have in JSON.

func ruleTexts(o *preset.Options) map[string]*string {
	return map[string]*string{
		"type_path": &o.TypePath, "type_header": &o.TypeHeader, "batch_path": &o.BatchPath,
		"check": &o.Check, "header": &o.Header, "signature_path": &o.SignaturePath,
		"algorithm": &o.Algorithm, "encoding": &o.Encoding,
		"key_encoding": &o.KeyEncoding, "prefix": &o.Prefix, "separator": &o.Separator, "signed_text": &o.SignedText,
		"time_header": &o.TimeHeader, "time_path": &o.TimePath,
		"time_prefix": &o.TimePrefix, "time_format": &o.TimeFormat, "tolerance": &o.Tolerance,
		"challenge_query": &o.ChallengeQuery, "challenge_path": &o.ChallengePath, "challenge_key": &o.ChallengeKey,
		"answer_type": &o.AnswerType, "answer_body": &o.AnswerBody,
	}
}

func ruleLists(o *preset.Options) map[string]*[]string {
	return map[string]*[]string{"id_headers": &o.IDHeaders, "id_paths": &o.IDPaths, "hash_ignore": &o.HashIgnore}
}

// generalTexts are the options that are not a custom source's rules.
func generalTexts(kind *preset.Preset, o *preset.Options) map[string]*string {
	texts := map[string]*string{"dedupe": &o.Dedupe, "username": &o.Username}
	if kind.Timed() {
		texts["tolerance"] = &o.Tolerance
	}
	for _, ask := range kind.Asks {
		if !ask.MadeUp {
			texts[ask.Option] = ask.In(o)
		}
	}
	return texts
}

// optionFields returns the options as a form's values.
func optionFields(kind *preset.Preset, o preset.Options) url.Values {
	form := url.Values{}
	set := func(name, value string) {
		if value != "" {
			form.Set(name, value)
		}
	}
	for _, texts := range []map[string]*string{generalTexts(kind, &o), ruleTexts(&o)} {
		for name, text := range texts {
			set(name, *text)
		}
	}
	for name, list := range ruleLists(&o) {
		set(name, web.JoinList(*list))
	}
	set("secret_keys", web.JoinList(o.SecretKeys))
	set("reference_keys", web.JoinList(o.ReferenceKeys))
	set("shop", o.Shop)
	form["methods"] = o.Methods
	if o.AnswerStatus != 0 {
		set("answer_status", strconv.Itoa(o.AnswerStatus))
	}
	return form
}

// optionsOf reads a form over the saved options. It replaces all of a custom
// source's rules, and of the other options only those that it has a field for.
func optionsOf(kind *preset.Preset, o preset.Options, form url.Values) preset.Options {
	for name, text := range generalTexts(kind, &o) {
		if form.Has(name) {
			*text = strings.TrimSpace(form.Get(name))
		}
	}
	if form.Has("secret_keys") {
		o.SecretKeys = splitList(form.Get("secret_keys"))
	}
	if form.Has("reference_keys") {
		o.ReferenceKeys = splitList(form.Get("reference_keys"))
		o.Shop = strings.Join(strings.Fields(form.Get("shop")), " ")
	}
	if !kind.HasRules() {
		return o
	}
	for name, text := range ruleTexts(&o) {
		switch value := withLF(form.Get(name)); name {
		case "prefix", "separator", "signed_text", "answer_body": // Spaces count here, as in "Bearer ".
			if value != withLF(*text) {
				*text = value
			}
		default:
			*text = strings.TrimSpace(value)
		}
	}
	for name, list := range ruleLists(&o) {
		*list = splitList(form.Get(name))
	}
	status, err := strconv.Atoi(cmp.Or(strings.TrimSpace(form.Get("answer_status")), "0"))
	o.Methods, o.AnswerStatus = form["methods"], status
	if err != nil {
		o.AnswerStatus = -1 // which the preset refuses in its own words
	}
	return o
}

// withLF undoes what a browser does to the line ends of a text area.
func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// splitList splits at commas and line ends, unless a backslash makes one part of a key.
func splitList(text string) (list []string) {
	start := 0
	for i := 0; i <= len(text); i++ {
		if i+1 < len(text) && text[i] == '\\' {
			i++
		} else if i == len(text) || text[i] == ',' || text[i] == '\n' {
			if item := strings.TrimSpace(text[start:i]); item != "" {
				list = append(list, item)
			}
			start = i + 1
		}
	}
	return list
}
