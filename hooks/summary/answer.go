package summary

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/model"
	"onceover/hooks/payload"
)

// maxLine is the longest summary, in characters.
const maxLine = 300

var (
	throughThinking = regexp.MustCompile(`(?is)^.*</(think|thinking|thought|reasoning)>`)
	openThinking    = regexp.MustCompile(`(?is)<(think|thinking|thought|reasoning)>.*$`)
	terminalCodes   = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	lineLabel       = regexp.MustCompile(`(?i)^(#+ |[-*•>] )?(\**(one-line )?summary(\**:|:\**) )?`)
)

// readAnswer returns the line in a model's text, and whether to believe it.
func (m material) readAnswer(text string) (string, model.Problem) {
	line := clean(text)
	switch {
	case line == "":
		return "", model.EmptyAnswer
	case !m.holdsLinks(line):
		return line, model.ForeignLink
	}
	return line, model.NoProblem
}

// clean makes a model's text one bounded line, or "" if it holds no answer.
func clean(text string) string {
	text = openThinking.ReplaceAllString(throughThinking.ReplaceAllString(text, ""), "")
	text = terminalCodes.ReplaceAllString(text, "")
	text = strings.Map(func(r rune) rune {
		// Invisible characters could hide a link from the check. The two joiners are spelling.
		if unicode.Is(unicode.Cf, r) && r != '\u200c' && r != '\u200d' || r == utf8.RuneError {
			return -1
		}
		return r
	}, text)

	line := unquote(lineLabel.ReplaceAllString(unquote(payload.Line(firstParagraph(text), 4*maxLine)), ""))
	if utf8.RuneCountInString(line) > maxLine {
		line = payload.Line(line, maxLine)
		// Half of a number or a link would say something else.
		if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
			line = line[:space] + "…"
		}
	}
	if !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return line
}

// firstParagraph leaves out code fences, a lead-in such as "Here is the
// summary:", and the remarks that follow an empty line.
func firstParagraph(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		gap := line == "" || strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 && !strings.Contains(line, " ")
		leadIn := len(lines) == 0 && strings.HasSuffix(strings.TrimRight(line, "*"), ":") && strings.Contains(strings.ToLower(line), "summary")
		if gap && len(lines) > 0 {
			break
		}
		if !gap && !leadIn {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// unquote removes marks that wrap the whole line, and none that close earlier.
func unquote(line string) string {
	for _, marks := range [...][2]string{{"```", "```"}, {"**", "**"}, {"`", "`"}, {`"`, `"`}, {"“", "”"}, {"«", "»"}, {"‘", "’"}, {"'", "'"}} {
		inner, opened := strings.CutPrefix(line, marks[0])
		inner, closed := strings.CutSuffix(inner, marks[1])
		if opened && closed && !strings.Contains(inner, marks[1]+" ") {
			line = strings.TrimSpace(inner)
		}
	}
	return line
}

// link matches what a chat program or a mail reader would make clickable. A bare
// name counts only with a common ending, so that "main.go" and "Node.js" do not.
var link = regexp.MustCompile(`(?i)(?:\b[a-z][a-z0-9+.-]*://|\bwww\.|\b(?:mailto|javascript):)[^\s<>"'“”()\[\]\\` + "`" + `]+|` +
	`(?:[\pL\d-]+\.)+(?:[a-z]{2,}/[^\s<>"'“”()\[\]\\` + "`" + `]*|(?:com|net|org|info|biz|io|co|xyz|top|app|dev|site|online|link|click|me|ly|ru|cn|uk|de)\b)`)

// holdsLinks reports whether every link in a line is in the event.
func (m material) holdsLinks(line string) bool {
	links := link.FindAllString(line, -1)
	if len(links) == 0 {
		return true
	}
	// The prompt has a form's or an escaped string's links decoded.
	event := strings.ToLower(m.data(promptBytes) + "\n" + strings.ReplaceAll(string(m.body), `\/`, "/"))
	for _, found := range links {
		if !containsLink(event, strings.ToLower(strings.TrimRight(found, ".,;:!?…*/"))) {
			return false
		}
	}
	return true
}

// containsLink does not take "shop.co" from "shop.com", nor "op.com" from it.
func containsLink(text, link string) bool {
	inName := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '-' || text[i] >= '0' && text[i] <= '9' || text[i] >= 'a' && text[i] <= 'z')
	}
	for from := 0; ; {
		at := strings.Index(text[from:], link)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(link)
		if !inName(start-1) && !inName(end) && (!strings.HasPrefix(text[end:], ".") || !inName(end+1)) {
			return true
		}
		from = start + 1
	}
}
