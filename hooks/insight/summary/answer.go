package summary

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/model"
)

// maxLine is the longest summary, in characters.
const maxLine = 300

var (
	throughThinking = regexp.MustCompile(`(?is)^.*</(think|thinking|thought|reasoning)>`)
	openThinking    = regexp.MustCompile(`(?is)<(think|thinking|thought|reasoning)>.*$`)
	terminalCodes   = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	leadInWord      = regexp.MustCompile(`(?i)summary|template`)
	lineLabel       = regexp.MustCompile(`(?i)^(#+ |[-*•>] )?(\**((one-line )?summary|template)(\**:|:\**) )?`)
)

// readLine returns the line in a model's text.
func readLine(text string) model.Reading {
	if line := clean(text, maxLine); line != "" {
		return model.Reading{Text: line}
	}
	return model.Reading{Problem: model.EmptyAnswer}
}

// clean makes a model's text one line of at most so many characters, or "" if it holds no answer.
func clean(text string, most int) string {
	text = openThinking.ReplaceAllString(throughThinking.ReplaceAllString(text, ""), "")
	text = terminalCodes.ReplaceAllString(text, "")
	text = strings.Map(func(r rune) rune {
		// Invisible characters could hide a link from the check. The two joiners are spelling.
		if unicode.Is(unicode.Cf, r) && r != '\u200c' && r != '\u200d' || r == utf8.RuneError {
			return -1
		}
		return r
	}, text)

	line := unquote(lineLabel.ReplaceAllString(unquote(payload.Line(firstParagraph(text), 4*most)), ""))
	if utf8.RuneCountInString(line) > most {
		line = payload.Line(line, most)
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
		leadIn := len(lines) == 0 && strings.HasSuffix(strings.TrimRight(line, "*"), ":") && leadInWord.MatchString(line)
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
	for _, marks := range [...][2]string{{"```", "```"}, {"**", "**"}, {"`", "`"},
		{`"`, `"`}, {"“", "”"}, {"«", "»"}, {"‘", "’"}, {"'", "'"}} {
		inner, opened := strings.CutPrefix(line, marks[0])
		inner, closed := strings.CutSuffix(inner, marks[1])
		if opened && closed && !strings.Contains(inner, marks[1]+" ") {
			line = strings.TrimSpace(inner)
		}
	}
	return line
}
