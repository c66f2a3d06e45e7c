package preset

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func TestTheManualHasAnEntryForEveryPreset(t *testing.T) {
	var text strings.Builder
	var group Group
	for _, p := range All() {
		if p.Group != group {
			group = p.Group
			fmt.Fprintf(&text, "\n### %s\n", group)
		}
		text.WriteString(entryOf(p))
	}
	harness.ExpectGenerated(t, "reference/senders.md", "presets", text.String()+"\n")
}

func describeFields(fields []field) string {
	var parts []string
	for _, f := range fields {
		var names []string
		for _, at := range f[:min(len(f), 2)] {
			names = append(names, "`"+at.name+"`")
		}
		if len(f) > 2 {
			names = append(names, "the like")
		}
		parts = append(parts, strings.Join(names, " or "))
	}
	return strings.Join(parts, " + ")
}

func describeCheck(p *Preset) string {
	text := p.check.String()
	if s, ok := p.check.(signature); ok {
		if (len(s.time) > 0 || s.timePrefix != "") && s.tolerance != anyAge {
			text += ", timed"
		}
		if s.text.has("{url}") {
			text += ", covers the URL"
		}
	}
	if p.HasRules() {
		return "[Your choice](formats.md#rules-of-a-custom-source)"
	}
	return text
}

func entryOf(p *Preset) string {
	name, id, check := "`"+p.Name+"`", cmp.Or(p.idNote, describeFields(p.id), "A hash"), describeCheck(p)
	if len(p.Aliases) > 0 {
		name += ", also for " + strings.Join(p.Aliases, ", ")
	}
	if p.batch != "" && p.idNote == "" {
		id += ", for each item"
	}
	if p.oracle != "" {
		check += ". Tested with " + p.oracle
	}
	eventType := cmp.Or(describeFields(p.eventType), "Such as `"+p.ExampleTypes()[0]+"`")
	entry := fmt.Sprintf("\n#### %s\n\n%s. **Id:** %s. **Type:** %s. **Check:** %s.\n\n%s\n",
		p.Title, name, id, eventType, check, p.Redelivery)
	if len(p.unconfirmed) > 0 {
		entry += "\n**Unconfirmed:** " + strings.Join(p.unconfirmed, " ") + "\n"
	}
	return entry
}
