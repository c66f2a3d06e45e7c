package catchup

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// location returns a URL's host and path, in the form in which two are compared.
func location(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	host := strings.TrimSuffix(strings.TrimSuffix(u.Host, ":443"), ":80")
	return payload.Line(strings.ToLower(host+strings.TrimRight(u.Path, "/")), 300)
}

// home is where a source is reached, as far as the inbox knows.
type home struct {
	// public is empty without a public URL. Then any host may be ours, and only the path tells.
	public, listening, path string
}

func (s *Service) homeOf(source *source.Source) home {
	h := home{listening: location(s.Address + source.Path()), path: source.Path()}
	if s.PublicURL != nil {
		h.public = location(s.PublicURL.JoinPath(source.Path()).String())
	}
	return h
}

func (h home) String() string { return cmp.Or(h.public, h.path) }

func (h home) is(e store.Endpoint) bool {
	return strings.HasPrefix(e.URL+"/", h.listening+"/") || h.public != "" && strings.HasPrefix(e.URL+"/", h.public+"/")
}

func (h home) mayBe(e store.Endpoint) bool {
	return h.public == "" && strings.Contains(e.URL+"/", h.path+"/")
}

var errNoOwner = misconfigured("Name the repository or the organization that has the webhook.")

func listEndpoints(ctx context.Context, c *client) ([]store.Endpoint, error) {
	if c.sender.NeedsOwner && c.options.Repository+c.options.Organization == "" {
		return nil, errNoOwner
	}
	all, err := c.sender.endpoints(ctx, c)
	for i := range all {
		all[i].URL = location(all[i].URL)
	}
	return all, needed(err, c)
}

// choose returns the endpoint that the options name, or else the one with the source's URL. known is the id that
// was chosen last time, and finds an endpoint that has since been pointed elsewhere.
func choose(c *client, all []store.Endpoint, h home, known string) (store.Endpoint, error) {
	where := func(list []store.Endpoint, holds func(store.Endpoint) bool) []store.Endpoint {
		return slices.DeleteFunc(slices.Clone(list), func(e store.Endpoint) bool { return !holds(e) })
	}
	isKnown := func(e store.Endpoint) bool { return e.ID == cmp.Or(string(c.options.Endpoint), known) }
	works := func(e store.Endpoint) bool { return !e.Disabled && e.Unsupported == "" }

	var found []store.Endpoint
	rules := []func(store.Endpoint) bool{h.is, isKnown, h.mayBe}
	if c.options.Endpoint != "" {
		rules = rules[1:2]
	}
	for i := 0; i < len(rules) && len(found) == 0; i++ {
		found = where(all, rules[i])
	}
	for _, preferred := range []func(store.Endpoint) bool{works, isKnown} {
		if some := where(found, preferred); len(some) > 0 {
			found = some
		}
	}
	switch {
	case len(found) > 1:
		return store.Endpoint{}, misconfigured("%s has %d webhooks that may be this source's. Give the right one's id.", c.name, len(found))
	case len(found) == 0 && c.options.Endpoint != "":
		return store.Endpoint{}, misconfigured("%s has no webhook with that id. It may have been deleted, or the key is another account's.", c.name)
	case len(found) == 0:
		return store.Endpoint{}, misconfigured("%s has no webhook with this source's URL. Add one, or give its id if it reaches the inbox under another address.", c.name)
	case found[0].Unsupported != "":
		return store.Endpoint{}, misconfigured("This webhook cannot be checked. %s", found[0].Unsupported)
	}
	return found[0], nil
}

func misconfigured(format string, args ...any) error {
	return &trouble{kind: Misconfigured, message: fmt.Sprintf(format, args...)}
}

// settled is how long after an endpoint was seen elsewhere no event can still be on its way to the old URL.
const settled = 10 * time.Second

// confirmURL fails unless the progress's endpoint leads here. An unfamiliar URL may be a proxy's or an edge's, and
// proves so with the first event that arrives through it. Until then nothing is asked for: it would go to a stranger,
// or this inbox is a copy that would forward the original's events.
func (s *Service) confirmURL(ctx context.Context, c *client, source *source.Source, p *store.CatchUpProgress) error {
	h, e := s.homeOf(source), p.Endpoint
	confirmed := h.is(e) || e.URL == p.TheirURL && h.String() == p.OurURL || h.mayBe(e) && h.String() != p.OurURL
	if !confirmed && p.Trouble.Kind == Elsewhere {
		since := p.Trouble.Since.Add(settled)
		latest, err := c.sender.list(ctx, c, e, since, "")
		if err != nil {
			return needed(err, c)
		}
		events := latest.since(since)
		missing, err := s.missingOf(ctx, source.ID, events)
		if err != nil {
			return err
		}
		confirmed = len(missing) < len(events)
	}
	if !confirmed {
		return &trouble{kind: Elsewhere, message: c.name + " sends this webhook to another URL than the source's, so nothing is recovered. Correct it there. If that URL does lead here, this ends once an event has come through it."}
	}
	p.TheirURL, p.OurURL = e.URL, h.String()
	return nil
}
