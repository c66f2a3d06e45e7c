package stream

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
	maxWait      = 2 * time.Minute
)

var parameters = []string{"after", "since", "source", "type", "wait", "limit"}

// query is what a reader asks for, and may have.
type query struct {
	after  string
	since  time.Time   // where to begin when there is no cursor
	scope  store.Scope // within the reader's own
	types  []string    // as a destination's
	limit  int
	wait   time.Duration
	reader forward.Reader
	// original is the source whose requests are asked for, or nil for standard messages.
	original *source.Source
}

func (s *Service) readQuery(e *core.RequestEvent, original bool) (q query, err error) {
	values := e.Request.URL.Query()
	get := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	address := inbound.BaseURL(s.inbox.PublicURL, e.Request)
	q.reader = forward.Reader{Address: address.String(), WholeBodies: token.WholeBodies(e)}
	q.after = cmp.Or(strings.ToLower(get("after")), fromStart)
	// Ignoring these would begin at the start, and repeat every event without a word.
	if !values.Has("after") && (values.Has("cursor") || values.Has("next")) {
		return q, e.BadRequestError("Give the cursor as after, as in /stream?after=CURSOR.", nil)
	}
	for name := range values {
		if !slices.Contains(parameters, name) {
			problem := fmt.Sprintf("There is no parameter %.40q. There are: %s.", name, strings.Join(parameters, ", "))
			return q, e.BadRequestError(problem, nil)
		}
	}

	limit, err := strconv.Atoi(cmp.Or(get("limit"), strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 {
		return q, e.BadRequestError(fmt.Sprintf("The limit must be a whole number from 1 to %d.", maxLimit), nil)
	}
	q.limit = min(limit, maxLimit)
	seconds, err := strconv.ParseFloat(cmp.Or(get("wait"), "0"), 64)
	if err != nil || !(seconds >= 0) { // NaN is neither above nor below 0
		return q, e.BadRequestError("The wait must be a number of seconds, such as 30.", nil)
	}
	q.wait = time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second))
	if q.since, err = clock.ParseMoment("since", get("since"), s.store.Clock.Now().UTC()); err != nil {
		return q, e.BadRequestError(err.Error(), nil)
	}

	list := func(name string) []string {
		return strings.FieldsFunc(strings.Join(values[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
	}
	q.types = list("type")
	q.scope, err = s.scopeOf(e, list("source"))
	if err != nil || !original {
		return q, err
	}
	ids := q.scope.SourceIDs()
	if len(ids) != 1 {
		_, known := s.readable(e)
		return q, e.BadRequestError("Name one source, since each sender signs in its own way. You may read: "+strings.Join(known, ", ")+".", nil)
	}
	q.original = s.inbox.Sources.ByID(ids[0])
	if q.original == nil {
		return q, e.NotFoundError("The source has just been deleted.", nil)
	}
	return q, nil
}

// readable returns the sources that a reader may see.
func (s *Service) readable(e *core.RequestEvent) (ids, slugs []string) {
	for _, source := range s.inbox.Sources.All() {
		if store.ScopeOf(e.Request.Context()).Allows(source.ID) {
			ids = append(ids, source.ID)
			slugs = append(slugs, source.Slug)
		}
	}
	return ids, slugs
}

// scopeOf returns the sources to read: those named, or else all that the reader may see.
func (s *Service) scopeOf(e *core.RequestEvent, slugs []string) (store.Scope, error) {
	visible, known := s.readable(e)
	switch {
	case len(visible) == 0:
		return store.Only(), e.ForbiddenError("The sources that you may read have all been deleted.", nil)
	case len(slugs) == 0 && store.ScopeOf(e.Request.Context()).Limited():
		return store.Only(visible...), nil
	case len(slugs) == 0:
		return store.AllSources(), nil
	}
	var ids []string
	for _, slug := range slugs {
		i := slices.Index(known, strings.ToLower(slug))
		if i < 0 {
			problem := fmt.Sprintf("There is no source %q that you may read. You may read: %s.",
				payload.Line(slug, 64), strings.Join(known, ", "))
			return store.Only(), e.NotFoundError(problem, nil)
		}
		ids = append(ids, visible[i])
	}
	return store.Only(ids...), nil
}
