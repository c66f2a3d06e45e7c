package summary

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

// objectionTo says why a model's template cannot be proposed, or returns "". It
// quotes no value of an event, since it is kept after that event is erased.
func objectionTo(text string, w *wording.Wording, samples []Stored) string {
	template, err := wording.Parse(text)
	if err != nil {
		return err.Error()
	}
	if len(template.Placeholders) == 0 {
		return "it inserts no value, so every event would read the same"
	}
	if objection := cmp.Or(badPath(template, samples), badFixedText(template, w, samples)); objection != "" {
		return objection
	}
	unfilled := slices.DeleteFunc(slices.Clone(samples), func(s Stored) bool {
		return w.Fill(template, s.Type, s.Object) != ""
	})
	if len(unfilled) > len(samples)/5 {
		return "it gives some stored events no line, because " + w.Missing(template, unfilled[0].Type, unfilled[0].Object)
	}
	return ""
}

func badPath(template wording.Template, samples []Stored) string {
	safe := make([]payload.Object, len(samples))
	for i, sample := range samples {
		safe[i] = redact.Object(sample.Object)
	}
	for _, p := range template.Placeholders {
		paths := p.Paths
		if path := p.CurrencyPath(); path != "" {
			paths = append(slices.Clone(paths), path)
		} else if p.Format != "n" && p.Argument != "" {
			return "it has a currency as fixed text"
		}
		for _, path := range paths {
			found := false
			for _, body := range safe {
				value := wording.ValueAt(body, path)
				found = found || value != ""
				if strings.Contains(value, redact.Hidden) {
					return path + " holds a secret"
				}
			}
			if !found {
				return "no stored event has a value at " + path
			}
		}
	}
	return ""
}

// badFixedText looks for what is true of one event and would be said of all. The type's own words are true of all.
func badFixedText(template wording.Template, w *wording.Wording, samples []Stored) string {
	headline, _ := wording.Parse("{@type}")
	parts := []string{asciiDigits(template.Fixed)}
	for _, p := range template.Placeholders {
		if p.Format == "n" {
			parts = append(parts, p.Argument)
		}
	}
	text := strings.Join(parts, " ")
	fixed := spaced(text)
	own := spaced(samples[0].Type + " " + w.Fill(headline, samples[0].Type, samples[0].Object))
	switch {
	case link.MatchString(text) || mailAddress.MatchString(text):
		return "it has a link or an address as fixed text"
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }):
		return "it has a currency as fixed text"
	case slices.ContainsFunc(strings.Fields(fixed), func(word string) bool {
		return strings.ContainsAny(word, "0123456789") && !strings.Contains(own, " "+word+" ")
	}):
		return "it has a number as fixed text"
	}
	for _, sample := range samples {
		var leaves []payload.Field
		names := own // and the keys: "customer" may be said although one event's role is "customer"
		seen, weighed := map[string]bool{}, 0
		for leaf := range sample.excerpt().Fields() {
			weighed++
			if weighed > maxWeighed {
				break
			}
			if leaf.Value == redact.Hidden {
				continue
			}
			leaf.Path = slices.Clone(leaf.Path)
			value := spaced(leaf.Value[:min(len(leaf.Value), 4*wording.MaxTemplate)])
			if leaf.Kind == payload.String && len(value) >= len(" abc ") && strings.Contains(fixed, value) {
				leaves = append(leaves, leaf)
			}
			for _, key := range leaf.Path {
				if !seen[key] && !payload.IsDigits(key) && len(names) < maxEvidence {
					names += redact.KeyWords(key) + " "
				}
				seen[key] = true
			}
		}
		for _, leaf := range leaves {
			if !strings.Contains(names, spaced(leaf.Value)) {
				return "it has the value of " + payload.Line(strings.Join(leaf.Path, "."), 100) + " as fixed text"
			}
		}
	}
	return ""
}

// spaced gives a text's words in lower case, with one space around each.
func spaced(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return " " + strings.Join(words, " ") + " "
}
