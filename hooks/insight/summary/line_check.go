package summary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/model"
)

// read returns the line in a model's text, and whether to believe it. Every link, address, date, id, number, amount
// and name in it must be the event's, and its outcome must not contradict the event's.
func (e *evidence) read(text string) model.Reading {
	reading := readLine(text)
	line := asciiDigits(reading.Text)
	for _, amount := range e.unsure {
		line = strings.ReplaceAll(line, amount, " ; ")
	}
	// What a check verifies it takes out, so that the next does not read its digits as numbers.
	for _, c := range []struct {
		problem model.Problem
		check   func(line string) (rest, foreign string)
	}{
		{model.Unfounded, each(mailAddress, e.judgeAddress)},
		{model.ForeignLink, each(link, e.judgeAddress)},
		{model.Unfounded, whole(e.foreignReference)},
		{model.Unfounded, e.checkMoments},
		{model.Unfounded, each(word, e.judgeID)},
		{model.Unfounded, whole(e.foreignNumbers)},
		{model.Unfounded, whole(e.contradiction)},
		{model.Unfounded, whole(e.foreignName)},
	} {
		var foreign string
		if line, foreign = c.check(line); foreign != "" {
			reading.Problem, reading.Objection = c.problem, payload.Line(foreign, 100)+" is not in the event"
			break
		}
	}
	return reading
}

// each makes the check that judges every match of a pattern.
func each(pattern *regexp.Regexp, judge func(found string) verdict) func(string) (string, string) {
	return func(line string) (rest, foreign string) {
		rest = pattern.ReplaceAllStringFunc(line, func(found string) string {
			switch judge(found) {
			case verified:
				return " ; "
			case absent:
				foreign = found
			}
			return found
		})
		return rest, foreign
	}
}

// whole makes a check that takes nothing out.
func whole(find func(line string) (foreign string)) func(string) (string, string) {
	return func(line string) (string, string) { return line, find(line) }
}

// verdict is what one check makes of a part of a line.
type verdict int

const (
	undecided verdict = iota
	verified
	absent
)

// link matches what a chat program or a mail reader would make clickable. A bare
// name counts only with a common ending, so that "main.go" and "Node.js" do not.
var link = regexp.MustCompile(`(?i)(?:\b[a-z][a-z0-9+.-]*://|\bwww\.|\b(?:mailto|javascript):)[^\s<>"'“”()\[\]\\` + "`" + `]+|` +
	`(?:[\pL\d-]+\.)+(?:[a-z]{2,}/[^\s<>"'“”()\[\]\\` + "`" + `]*|(?:com|net|org|info|biz|io|co|xyz|top|app|dev|site|online|link|click|me|ly|ru|cn|uk|de)\b)`)

var (
	mailAddress = regexp.MustCompile(`[\w.%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+`)
	word        = regexp.MustCompile(`[A-Za-z0-9]+(?:[_-]+[A-Za-z0-9]+)*`)
	// measure is a number with a unit, an ending or a currency's code: "5kg", "2nd", "30-day", "USD20", "x3".
	measure = regexp.MustCompile(`^(?:\d+(?:[A-Za-z]{1,4}|(?:-[A-Za-z]+)+)|(?:[A-Z]{3}|[xv])\d+)$`)
	hash    = regexp.MustCompile(`^[0-9a-f]{7,}$`)
)

func (e *evidence) judgeAddress(found string) verdict {
	if e.holds(strings.TrimRight(found, ".,;:!?…*/"), strings.Contains(found, "@")) {
		return verified
	}
	return absent
}

// judgeID takes for an id any word that mixes letters with digits or underscores.
func (e *evidence) judgeID(found string) verdict {
	switch {
	case !strings.ContainsAny(found, "0123456789_") || strings.Trim(found, "0123456789-") == "":
		return undecided
	case measure.MatchString(found) && !hash.MatchString(found):
		return undecided // its number is checked next
	case e.holds(found, false), hash.MatchString(found) && strings.Contains(e.text, "\n"+found):
		return verified
	case strings.EqualFold(found, "2FA") || strings.EqualFold(found, "B2B"):
		return verified
	}
	return absent
}

// holds does not take "shop.co" from "shop.com", nor "op.com" from it. With whole,
// it does not take "ann@shop.com" from "mary.ann@shop.com" either.
func (e *evidence) holds(part string, whole bool) bool {
	text, part := e.text, strings.ToLower(part)
	inName := func(i int) bool {
		return isLetterAt(text, i) || i >= 0 && i < len(text) && (text[i] == '-' || text[i] >= '0' && text[i] <= '9')
	}
	for from := 0; ; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(part)
		joined := whole && start > 1 && strings.Contains("._+", text[start-1:start]) && inName(start-2)
		if !inName(start-1) && !joined && !inName(end) && (!strings.HasPrefix(text[end:], ".") || !inName(end+1)) {
			return true
		}
		from = start + 1
	}
}

// foreignNumbers returns a line's first number that is not the event's. A line that has amounts must also have the
// one that the event is about, or the tax could pass for what was paid.
func (e *evidence) foreignNumbers(line string) string {
	var sideAmount string
	hasMain := e.main == ""
	for _, at := range number.FindAllStringIndex(line, -1) {
		if foreign := e.foreignNumber(line, at[0], at[1]); foreign != "" {
			return foreign
		}
		found := line[at[0]:at[1]]
		if marksMoney(line, at[0], at[1]) != "" {
			sideAmount = found
		}
		for _, part := range append(strings.FieldsFunc(found, isGroupSpace), found) {
			hasMain = hasMain || slices.Contains(readings(part), e.main)
		}
	}
	if hasMain || sideAmount == "" {
		return ""
	}
	return sideAmount + " as the amount"
}

// foreignNumber returns the part of a line, from start to end, that is no number of the event, or "".
func (e *evidence) foreignNumber(line string, start, end int) string {
	found, mark := line[start:end], marksMoney(line, start, end)
	if e.knows(found, mark) {
		return ""
	}
	separator := strings.IndexFunc(found, isGroupSpace) // "Order 1234 3 items" holds two numbers
	if separator < 0 {
		return strings.TrimSpace(found + " " + mark)
	}
	if foreign := e.foreignNumber(line, start, start+separator); foreign != "" {
		return foreign
	}
	return e.foreignNumber(line, start+separator+strings.IndexAny(found[separator:], "0123456789"), end)
}

func (e *evidence) knows(found, mark string) bool {
	if mark != "" {
		return slices.ContainsFunc(readings(found), func(n string) bool {
			return slices.ContainsFunc(e.amounts[n], func(stated string) bool { return e.isSameCurrency(mark, stated) })
		})
	}
	digits := payload.OnlyDigits(found)
	isPhone := len(digits) >= 7 && e.numbers[canonical(digits, "")] && !strings.ContainsAny(found, ".,")
	if isPhone || len(readings(found)) == 0 && e.holds(found, false) {
		return true // a phone number, an IP address or a version
	}
	return slices.ContainsFunc(readings(found), func(n string) bool { return e.numbers[n] })
}

// isSameCurrency compares a line's sign or code with the event's.
func (e *evidence) isSameCurrency(said, stated string) bool {
	switch {
	case said == stated:
		return true
	case currency.IsValid(stated):
		return signFits(said, stated)
	}
	return currency.IsValid(said) && signFits(stated, said) && (len(e.currencies) == 0 ||
		slices.Contains(e.currencies, said))
}
