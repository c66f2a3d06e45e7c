package summary

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// moment is a day or a time of day. A part that was not given is 0.
type moment struct{ year, month, day, minute int } // minute counts from 1 at midnight

func momentsOf(t time.Time) []moment {
	return []moment{{year: t.Year(), month: int(t.Month()), day: t.Day()}, {minute: 60*t.Hour() + t.Minute() + 1}}
}

// fits reports whether a line may say m of an event that has other.
func (m moment) fits(other moment) bool {
	return m.month == other.month && m.minute == other.minute &&
		(m.day == 0 || m.day == other.day) && (m.year == 0 || m.year == other.year)
}

// months has each one's names in English, German, Spanish, French, Italian, Portuguese and Dutch.
var months = [12]string{
	"jan january januar jänner enero ene janvier janv gennaio janeiro januari",
	"feb february februar febrero février févr febbraio fevereiro februari",
	"mar march märz mär marzo mars março maart",
	"apr april abril abr avril avr aprile",
	"may mai mayo maggio maio mei",
	"jun june juni junio juin giugno junho",
	"jul july juli julio juillet juil luglio julho",
	"aug august agosto août augustus",
	"sep sept september septiembre septembre settembre setembro",
	"oct october okt oktober octubre octobre ottobre outubro",
	"nov november noviembre novembre novembro",
	"dec december dez dezember dic diciembre décembre déc dicembre dezembro",
}

func monthOf(name string) int {
	return 1 + slices.IndexFunc(months[:], func(names string) bool {
		return slices.Contains(strings.Fields(names), strings.ToLower(name))
	})
}

// spellings are the usual ways to write a day or a time. read returns what a match can mean.
var spellings = []struct {
	pattern *regexp.Regexp
	read    func(m []string) []moment
}{
	{spelling(`(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:日|T|\b)`), func(m []string) []moment { return days(m[1], m[2], m[3]) }},
	{spelling(`(\d\d?)月(\d\d?)日`), func(m []string) []moment { return days("", m[1], m[2]) }},
	{spelling(`(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b`), func(m []string) []moment {
		return slices.Concat(days(m[3], m[2], m[1]), days(m[3], m[1], m[2]))
	}},
	{spelling(`(\d\d?)(?:st|nd|rd|th|er|º|\.)? ?(?:of |de )?MONTH\.?(?:,? (?:del? )?(20\d\d)\b)?`),
		func(m []string) []moment { return days(m[3], m[2], m[1]) }},
	{spelling(`MONTH\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?:,? (20\d\d)\b)?`),
		func(m []string) []moment { return days(m[3], m[1], m[2]) }},
	{spelling(`MONTH (?:del? )?(20\d\d)\b`), func(m []string) []moment { return days(m[2], m[1], "") }},
	{spelling(`(\d\d?)(?:[:.](\d\d))?(?::\d\d)?[ \x{a0}\x{202f}]?([ap]\. ?m\.|[ap]m\b|Uhr\b)`), times},
	{spelling(`(\d\d?)[:h](\d\d)(?::\d\d(?:\.\d+)?)?()(?:Z|[+-]\d\d:?\d\d|h)?\b`), times},
	{spelling(`(\d\d?)\.(\d\d?)\.\B`), func(m []string) []moment { return days("", m[2], m[1]) }},
	{spelling(`(\d\d?)/(\d\d?)\b`), func(m []string) []moment {
		return slices.Concat(days("", m[2], m[1]), days("", m[1], m[2]))
	}},
}

func spelling(pattern string) *regexp.Regexp {
	names := strings.Fields(strings.Join(months[:], " "))
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	return regexp.MustCompile(`(?i)\b` + strings.ReplaceAll(pattern, "MONTH", `(`+strings.Join(names, "|")+`)\b`))
}

func days(year, month, day string) []moment {
	m := moment{year: atoi(year), month: max(atoi(month), monthOf(month)), day: atoi(day)}
	if len(year) == 2 {
		m.year += 2000
	}
	if m.month < 1 || m.month > 12 || m.day > 31 {
		return nil
	}
	return []moment{m}
}

func times(m []string) []moment {
	hour, half := atoi(m[1]), strings.ToLower(m[3])
	switch {
	case strings.HasPrefix(half, "p"):
		hour = hour%12 + 12
	case strings.HasPrefix(half, "a") && (m[2] != "" || m[3] != "am" || !strings.Contains(m[0], " ")):
		hour %= 12
	case strings.HasPrefix(half, "a"): // as in the German "Zimmer 9 am Montag"
		return nil
	}
	if hour > 23 || atoi(m[2]) > 59 {
		return nil
	}
	return []moment{{minute: 60*hour + atoi(m[2]) + 1}}
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // anything else is a part that was not given
	return n
}

// withoutMoments takes out of a text each day and time that take accepts.
func withoutMoments(text string, take func(written string, meanings []moment) bool) string {
	for _, s := range spellings {
		text = s.pattern.ReplaceAllStringFunc(text, func(written string) string {
			if m := s.pattern.FindStringSubmatch(written); m != nil {
				if meanings := s.read(m); len(meanings) > 0 && take(written, meanings) {
					return " ; "
				}
			}
			return written
		})
	}
	return text
}

// checkMoments takes the event's days and times out of a line, and returns one that is not the event's. Digits with
// only dots or slashes between them may be something else, and are left to be checked as numbers.
func (e *evidence) checkMoments(line string) (rest, foreign string) {
	rest = withoutMoments(line, func(written string, meanings []moment) bool {
		if slices.ContainsFunc(meanings, func(m moment) bool { return slices.ContainsFunc(e.moments, m.fits) }) {
			return true
		}
		if strings.Trim(written, "0123456789./-") != "" && !e.holds(written, false) {
			foreign = written
		}
		return false
	})
	return rest, foreign
}
