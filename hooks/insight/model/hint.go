package model

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Gemini's day ends in California, and a container has no zones

	"onceover/hooks/platform/worker"
)

// A provider may name any time. Past these, asking again costs one call.
const (
	longestHint      = time.Hour
	longestDailyHint = day + time.Hour
)

var saysTryAgainIn = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[\d.]+(?:ms|h|m|s))+)`)

// hint is the wait that a provider asks for, in any of their ways, or 0.
func (f failure) hint(now time.Time) time.Duration {
	var inMessage time.Duration
	if match := saysTryAgainIn.FindStringSubmatch(f.message()); match != nil {
		inMessage = duration(match[1])
	}
	return cmp.Or(
		f.retryAfter(now),
		until(f.header.Get("X-RateLimit-Reset"), now),
		until(f.error.Get("metadata.headers.X-RateLimit-Reset").String(), now),
		duration(f.error.Get("details.#.retryDelay|0").Str),
		inMessage,
		max(f.refill("requests"), f.refill("tokens")),
	)
}

func (f failure) retryAfter(now time.Time) time.Duration {
	thousandfold, _ := worker.RetryAfter(f.header.Get("Retry-After-Ms"), now)
	plain, _ := worker.RetryAfter(f.header.Get("Retry-After"), now)
	return cmp.Or(thousandfold/1000, plain)
}

// refill is when one of Groq's and OpenAI's two allowances is back. The one for
// requests can be a day's, so it counts only when it is the one that ran out.
func (f failure) refill(allowance string) time.Duration {
	if allowance == "requests" && f.header.Get("X-RateLimit-Remaining-Requests") != "0" {
		return 0
	}
	return duration(f.header.Get("X-RateLimit-Reset-" + allowance))
}

// untilReset is the wait for a day's quota.
func untilReset(text string, hint time.Duration, now time.Time) time.Duration {
	// Gemini's retryDelay is under a minute even when the day's quota is gone.
	if pacific, err := time.LoadLocation("America/Los_Angeles"); err == nil && strings.Contains(text, "quotaid") {
		return nextMidnight(now, pacific).Sub(now)
	}
	return min(cmp.Or(hint, nextMidnight(now, time.UTC).Sub(now)), longestDailyHint)
}

func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text) // what is not a duration is no hint
	return max(d, 0)
}

// until reads a reset given as Unix milliseconds, Unix seconds or seconds from now.
func until(text string, now time.Time) time.Duration {
	n, _ := strconv.ParseInt(text, 10, 64)
	switch {
	case n > 1e12:
		return max(time.UnixMilli(n).Sub(now), 0)
	case n > 1e9:
		return max(time.Unix(n, 0).Sub(now), 0)
	default:
		return time.Duration(max(n, 0)) * time.Second
	}
}
