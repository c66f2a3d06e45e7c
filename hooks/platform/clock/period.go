package clock

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// LocalTime is the layout of a browser's field for a date and a time.
const LocalTime = "2006-01-02T15:04:05"

var (
	days   = regexp.MustCompile(`^(\d{1,4}(?:\.\d+)?)d(.*)$`)
	moment = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[-+ ]\d\d:\d\d)?)?$`)
)

// ParsePeriod reads a length of time that may begin with days, such as 90m, 1d or 1d12h.
func ParsePeriod(text string) (time.Duration, error) {
	var whole time.Duration
	rest := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if parts := days.FindStringSubmatch(rest); parts != nil {
		asHours, _ := time.ParseDuration(parts[1] + "h") // the pattern has checked it
		whole = 24 * asHours
		rest = "0s" + parts[2]
	}
	period, err := time.ParseDuration(rest)
	if err != nil || period < 0 || whole+period < 0 {
		return 0, fmt.Errorf("%q is not a length of time, such as 30m, 12h or 7d", text)
	}
	return whole + period, nil
}

// ParseMoment reads a period before now, a date or a time. One with no zone is in now's. Empty text is the zero time.
// name begins the error.
func ParseMoment(name, text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	if period, err := ParsePeriod(text); err == nil {
		return now.Add(-period), nil
	}
	if parts := moment.FindStringSubmatch(strings.ToUpper(text)); parts != nil {
		local := parts[1] + "T" + cmp.Or(parts[2], "00:00") + cmp.Or(parts[3], ":00")
		zone := strings.Replace(parts[4], " ", "+", 1) // a + that was not escaped in a URL
		at, err := time.ParseInLocation(LocalTime, local, now.Location())
		if zone != "" {
			at, err = time.Parse(time.RFC3339, local+zone)
		}
		if err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s must be a period such as 30m or 1d, a date, or a time such as 2026-03-31T08:00:00Z, and not %.40q", name, text)
}
