package operate

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"onceover/hooks/platform/clock"
)

// parameter is a flag that is passed on as it is given, or with a time made exact.
type parameter struct{ flag, name, usage string }

var (
	since = parameter{"since", "since",
		"from this `time`, such as \"2026-03-31 14:05\" in this machine's zone, or a period before now such as 2h"}
	until  = parameter{"until", "until", "up to this `time`, which is excluded"}
	source = parameter{"source", "source", "only the source with this `slug`"}
	paging = []parameter{
		{"limit", "limit", "at most this `number`, up to 1000 (default 100)"},
		{"after", "after", "go on from this `cursor` of an earlier page"},
	}
	eventFilter = []parameter{source, since, until,
		{"by", "by", "whether times go by when it was `received|happened`"},
		{"type", "type", "only this `type`, which may end in *"},
		{"search", "q", "only what the feed finds for this `text`"},
	}
	forwardFilter = []parameter{
		{"forward", "forward", "only events whose forward is `failed|waiting|delivered|skipped`"},
		{"status", "status", "only events to which the app last answered this `status`, such as 500 or 5xx"},
		{"reply", "reply", "only events to which the app last replied with these `words`"},
	}
	// forwardedTo is for a command that has no destination of its own.
	forwardedTo = []parameter{{"destination", "destination", "only events forwarded to the destination with this `slug`"}}
)

// parameters adds flags, and returns the function that reads those which were given.
func (r *run) parameters(lists ...[]parameter) func() (url.Values, error) {
	all := slices.Concat(lists...)
	for _, p := range all {
		r.Flags().String(p.flag, "", p.usage)
	}
	return func() (url.Values, error) {
		values, now := url.Values{}, r.clock.Now().Local()
		for _, p := range all {
			flag := r.Flags().Lookup(p.flag)
			text := strings.TrimSpace(flag.Value.String())
			switch {
			case !flag.Changed:
				continue
			case text == "": // most likely a variable that is not set, which would choose everything
				return nil, fmt.Errorf("--%s is empty", p.flag)
			case p == since || p == until:
				at, err := clock.ParseMoment("--"+p.flag, text, now)
				if err != nil {
					return nil, err
				}
				text = at.UTC().Format(time.RFC3339Nano)
			}
			values.Set(p.name, text)
		}
		return values, nil
	}
}

func asFilter(values url.Values) map[string]string {
	filter := map[string]string{}
	for name := range values {
		filter[name] = values.Get(name)
	}
	return filter
}

// lists makes the command print what a route gives for its flags.
func (r *run) lists(
	path func(args []string) string, text func(gjson.Result) string, flags ...[]parameter,
) *cobra.Command {
	read := r.parameters(flags...)
	return r.does(func(args []string) error {
		query, err := read()
		if err != nil {
			return err
		}
		answer, err := r.get(path(args), query)
		if err == nil {
			r.print(answer, text(answer))
		}
		return err
	})
}

// at is the path of a route with no argument.
func at(name string) func([]string) string { return func([]string) string { return route(name) } }
