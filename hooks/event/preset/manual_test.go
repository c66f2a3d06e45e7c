package preset

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualListsEveryDeclaration(t *testing.T) {
	for _, table := range []struct{ page, name, text string }{
		{"senders.md", "presets", presetTable()},
		{"outages.md", "retries", retryTable()},
		{"sender-tests.md", "tested", oracleTable()},
		{"sender-tests.md", "unconfirmed", unconfirmedTable()},
	} {
		path := "../../../docs/" + table.page
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		section := regexp.MustCompile(`(?s)<!-- generated: ` + table.name + ` -->.*?<!-- end -->`)
		if !section.Match(file) {
			t.Fatalf("docs/%s has no section %q", table.page, table.name)
		}
		want := section.ReplaceAllLiteralString(string(file), "<!-- generated: "+table.name+" -->\n"+table.text+"<!-- end -->")
		if want == string(file) {
			continue
		}
		if os.Getenv("ONCEOVER_TEST_UPDATE") == "" {
			t.Fatalf("docs/%s is out of date; run: ONCEOVER_TEST_UPDATE=1 go test ./hooks/event/preset -run Manual", table.page)
		}
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func row(cells ...string) string {
	for i := range cells {
		cells[i] = strings.ReplaceAll(cells[i], "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func heading(names ...string) string {
	return row(names...) + strings.Repeat("|---", len(names)) + "|\n"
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
		return "[Your choice](custom-senders.md)"
	}
	return text
}

func presetTable() string {
	var text strings.Builder
	var group Group
	for _, p := range All() {
		if p.Group != group {
			group = p.Group
			fmt.Fprintf(&text, "\n### %s\n\n%s", group, heading("Preset", "Sender", "Id", "Type", "Check"))
		}
		title, id := p.Title, cmp.Or(p.idNote, describeFields(p.id), "A hash")
		if len(p.Aliases) > 0 {
			title += " (" + strings.Join(p.Aliases, ", ") + ")"
		}
		if p.batch != "" && p.idNote == "" {
			id += ", for each item"
		}
		eventType := describeFields(p.eventType)
		if eventType == "" {
			eventType = "Such as `" + p.ExampleTypes()[0] + "`"
		}
		text.WriteString(row("`"+p.Name+"`", title, id, eventType, describeCheck(p)))
	}
	return text.String() + "\n"
}

func retryTable() string {
	var text strings.Builder
	for _, p := range All() {
		text.WriteString(row("`"+p.Name+"`", p.Redelivery))
	}
	return heading("Preset", "After an outage") + text.String()
}

func oracleTable() string {
	var text strings.Builder
	var untested []string
	for _, p := range All() {
		if _, isToken := p.check.(token); p.oracle != "" {
			text.WriteString(row("`"+p.Name+"`", p.oracle))
		} else if !isToken {
			untested = append(untested, "`"+p.Name+"`")
		}
	}
	return heading("Preset", "Its signature is tested against") + text.String() +
		"\nThese sign, and are tested against neither a published example nor the sender's library: " + strings.Join(untested, ", ") + ".\n"
}

func unconfirmedTable() string {
	var text strings.Builder
	for _, p := range All() {
		for _, point := range p.unconfirmed {
			text.WriteString(row("`"+p.Name+"`", point))
		}
	}
	return heading("Preset", "Open point") + text.String()
}
