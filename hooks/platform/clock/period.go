package clock

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var days = regexp.MustCompile(`^(\d{1,4}(?:\.\d+)?)d(.*)$`)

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
