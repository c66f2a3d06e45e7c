package preset

import (
	"cmp"
	"embed"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// examples holds NAME.http for each preset, with one or more made-up requests:
//
//	### the event's type
//	# the line that it must get, as event 1001
//	Header: value
//
//	body
//
// The method is POST and the type JSON unless a header says otherwise. These are filled in:
//
//	<n>                      the event's number: put it wherever two real events differ
//	<attempt>                1 on the first delivery: put it wherever a retry differs
//	<time> <unix> <unixms>   when the event happened
//
//go:embed examples/*.http
var examples embed.FS

// Example chooses a made-up request. Every field but Now has a default.
type Example struct {
	// Type is one of [Preset.ExampleTypes] or [TestType], and the first of them when empty.
	Type string
	// Number tells events apart, and is random when 0.
	Number int
	// Attempt is above 1 for a retry.
	Attempt int
	URL     *url.URL
	// Now is when it happened and was sent. Keep it the same for a retry.
	Now time.Time
}

// Example returns a made-up request with no signature or token, which
// [Preset.Sign] can add. It is false for a type that has no example.
func (p *Preset) Example(e Example) (Request, bool) {
	if e.Type == TestType {
		return p.testExample(e), true
	}
	for _, text := range p.exampleTexts() {
		if eventType, rest, _ := strings.Cut(text, "\n"); e.Type == "" || e.Type == eventType {
			return p.fillExample(rest, e), true
		}
	}
	return Request{}, false
}

// ExampleTypes returns the types that have an example.
func (p *Preset) ExampleTypes() (types []string) {
	for _, text := range p.exampleTexts() {
		eventType, _, _ := strings.Cut(text, "\n")
		types = append(types, eventType)
	}
	return types
}

// SetType names a type in a request's headers, if that is where the sender names it. What follows from the body, such
// as the action in GitHub's issues.opened, is left to the body.
func (p *Preset) SetType(header http.Header, eventType string) {
	i := slices.IndexFunc(p.eventType, func(f field) bool { return len(f) > 0 && f[0].in == headerPart })
	if parts := strings.SplitN(eventType, ".", len(p.eventType)); i >= 0 && i < len(parts) {
		header.Set(p.eventType[i][0].name, parts[i])
	}
}

// ExampleSecrets makes up what a sender signs with and what its source is given.
// They differ only under a public-key scheme.
func (p *Preset) ExampleSecrets(o Options) (signing, verifying string) {
	return newSecrets(p.With(o).check)
}

// Preview finds a request's events with no check, to show what they would be. Never store them.
func (p *Preset) Preview(r Request, o Options) (Result, *Refusal) {
	return p.With(o).events(r, o)
}

func (p *Preset) exampleTexts() []string {
	file, _ := examples.ReadFile("examples/" + p.Name + ".http") // a test sees that each preset has one
	return strings.Split("\n"+string(file), "\n### ")[1:]
}

func (p *Preset) fillExample(text string, e Example) Request {
	header := http.Header{"Content-Type": {"application/json"}}
	r := Request{Method: http.MethodPost, URL: e.URL, Header: header, Now: e.Now}
	if r.URL == nil {
		r.URL = &url.URL{Scheme: "https", Host: "inbox.example.com", Path: "/webhook/" + p.Name}
	}
	head, body, _ := strings.Cut(strings.NewReplacer(
		"<n>", strconv.Itoa(cmp.Or(e.Number, 100_000+rand.IntN(900_000))), "<attempt>", strconv.Itoa(max(e.Attempt, 1)),
		"<time>", formatTime(inRFC3339, r.Now), "<unix>", fmt.Sprint(r.Now.Unix()), "<unixms>", fmt.Sprint(r.Now.UnixMilli()),
	).Replace("\n"+text), "\n\n")
	for line := range strings.SplitSeq(head, "\n") {
		if name, value, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			r.Header.Set(name, value)
		}
	}
	r.Body = []byte(strings.TrimSpace(body))
	return r
}
