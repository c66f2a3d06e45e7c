package preset

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"onceover/hooks/event/payload"
)

// The formats of a signed time.
const (
	inSeconds      = "seconds"
	inMilliseconds = "milliseconds"
	inRFC3339      = "rfc3339"
)

const (
	// usualTolerance is how far a signed time may be from our clock, either way.
	usualTolerance = 5 * time.Minute
	// anyAge is the tolerance for a sender that may not sign its retries afresh.
	anyAge = Forever
)

// tolerance returns the source's own, or else the preset's.
func (o Options) tolerance(ofPreset time.Duration) time.Duration {
	if o.Tolerance == off {
		return anyAge
	}
	own, _ := time.ParseDuration(o.Tolerance) // CheckOptions refuses what does not parse
	return cmp.Or(own, ofPreset, usualTolerance)
}

// Timed reports whether the sender signs a time, so that [Options.Tolerance] applies.
func (p *Preset) Timed() bool { return isTimed(p.check) }

func isTimed(s scheme) bool {
	switch s := s.(type) {
	case signature:
		return len(s.time) > 0 || s.timePrefix != ""
	case webToken:
		return s.tolerance > 0
	case standard, hubspotSignature:
		return true
	case either:
		return isTimed(s.then) || isTimed(s.otherwise)
	case anyOf:
		return slices.ContainsFunc(s, isTimed)
	}
	return false
}

func formatTime(format string, t time.Time) string {
	switch format {
	case inMilliseconds:
		return strconv.FormatInt(t.UnixMilli(), 10)
	case inRFC3339:
		return t.UTC().Format(time.RFC3339)
	}
	return strconv.FormatInt(t.Unix(), 10)
}

func parseTime(format, text string) (t time.Time, ok bool) {
	unit := int64(time.Second)
	switch format {
	case inRFC3339:
		t, err := time.Parse(time.RFC3339, text)
		return t, err == nil
	case inMilliseconds:
		unit = int64(time.Millisecond)
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return time.Unix(0, n*unit), err == nil && payload.IsDigits(text) && n <= math.MaxInt64/unit
}

// checkAge refuses a signed time that is too far from now. It runs after the signature has matched, so its
// refusal is about clocks and never about secrets.
func checkAge(timestamp, format string, tolerance time.Duration, now time.Time) *Refusal {
	signed, ok := parseTime(format, timestamp)
	if !ok && format == inRFC3339 {
		return refuse(http.StatusUnauthorized, KindTimestamp, "the signature is right but its timestamp is not a date and time in RFC 3339's form")
	}
	if !ok {
		return refuse(http.StatusUnauthorized, KindTimestamp, "the signature is right but its timestamp is not a Unix time in the unit that this sender uses")
	}
	age := now.Sub(signed).Truncate(time.Second)
	side := "old"
	if age < 0 {
		side = "in the future"
	}
	if age.Abs() <= tolerance {
		return nil
	}
	allowed := tolerance.String() + " is"
	if tolerance%time.Minute == 0 && tolerance > time.Minute {
		allowed = strconv.Itoa(int(tolerance.Minutes())) + " minutes are"
	}
	return refuse(http.StatusUnauthorized, KindTimestamp,
		"the signature is right but its timestamp is %s %s, and %s allowed; check this server's clock, or have the sender sign the event again", age.Abs(), side, allowed)
}
