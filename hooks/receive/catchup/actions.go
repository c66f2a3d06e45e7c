package catchup

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// countTime is how long a count may read a list, while someone waits for it.
const countTime = 20 * time.Second

// Count is what a check would find.
type Count struct {
	// Missing events are listed by the sender, and are not here.
	Missing int
	// Partial means that the list was not read to its end, so there may be more.
	Partial bool
	// From is how far back the list is read. What was asked for before that, the sender no longer lists.
	From, Asked time.Time
}

// whyOff says why a source cannot catch up, or returns nil.
func whyOff(s *source.Source) error {
	switch {
	case On(s):
		return nil
	case SenderOf(s.Preset) == nil:
		return misconfigured("Catch-up works for %s, and not for this source's sender.", senderNames())
	case s.Archived:
		return misconfigured("This source is archived.")
	case s.APIKey == "":
		return misconfigured("This source has no api_key, so its sender cannot be asked.")
	}
	return misconfigured("This source has no secret yet, and so could accept no event.")
}

// Count is the dry run of [Service.Start]. It reads the sender's list, and recovers nothing.
func (s *Service) Count(ctx context.Context, source *source.Source, since time.Time) (Count, error) {
	if err := whyOff(source); err != nil {
		return Count{}, err
	}
	s.mu.Lock()
	t := s.turnOf(source.ID)
	s.mu.Unlock()
	count, err := s.count(ctx, s.clientOf(source, &t.pace), source, since)
	if kind := TroubleOf(err); kind != "" && !Transient(kind) {
		t.doubted.Store(true) // so that the source's page and the alerts soon say the same
	}
	return count, err
}

func (s *Service) count(ctx context.Context, c *client, source *source.Source, since time.Time) (Count, error) {
	known, err := s.Store.CatchUp(ctx, source.ID)
	if err != nil {
		return Count{}, err
	}
	known.Request, known.RequestSince = known.Progress.Request+1, since

	limit, cancel := context.WithTimeout(ctx, countTime)
	defer cancel()
	p, err := s.plan(limit, c, source, known)
	if err != nil && limit.Err() != nil && ctx.Err() == nil {
		err = &trouble{kind: Unreachable, message: c.name + "'s API did not answer in time."}
	}
	if err != nil {
		return Count{}, err
	}
	count := Count{From: p.Listing.From, Asked: p.Listing.Since}
	// A start also tries again whatever an earlier check found.
	ids, err := s.Store.MissingIDs(ctx, source.ID)
	missing := map[string]bool{}
	for _, id := range ids {
		missing[id] = true
	}
	for err == nil && !p.Listing.Began.IsZero() {
		var events []listed
		events, err = s.readPage(limit, c, source.ID, &p)
		for _, e := range events {
			missing[e.id] = true
		}
	}
	count.Missing = len(missing)
	if err != nil && (TroubleOf(err) == Limited || limit.Err() != nil && ctx.Err() == nil) {
		count.Partial, err = true, nil
	}
	return count, err
}

// Start has a source checked now, back to since, or with the zero time to the source's beginning. Events that were
// given up are tried again. The request outlasts a restart.
func (s *Service) Start(ctx context.Context, source *source.Source, since time.Time) error {
	if err := whyOff(source); err != nil {
		return err
	}
	if err := s.Store.RequestCatchUp(source.ID, since); err != nil {
		return err
	}
	detail := ""
	if !since.IsZero() {
		detail = "since " + since.UTC().Format(time.RFC3339)
	}
	s.audit(ctx, source, "Started a catch-up of", detail)
	s.mu.Lock()
	s.turnOf(source.ID).next = 0
	s.mu.Unlock()
	if s.Wake != nil {
		s.Wake()
	}
	return nil
}

// Dismiss ends the alert about the events that were given up. They stay listed.
func (s *Service) Dismiss(ctx context.Context, source *source.Source) error {
	dismissed, err := s.Store.DismissMissing(source.ID)
	if dismissed > 0 {
		s.audit(ctx, source, "Dismissed the missing events of", "")
	}
	return err
}

func (s *Service) audit(ctx context.Context, source *source.Source, action, detail string) {
	audit.Record(ctx, s.Store, store.AuditEntry{Kind: store.AuditChange, Action: action, Subject: source.Title(),
		Detail: detail, Link: "/sources/" + source.ID + "/catch-up"})
}

// Connection is what trying a key showed.
type Connection struct {
	// Endpoint is zero if none was found. Then Problem says why, and Others are those that the sender has.
	Endpoint store.Endpoint
	Problem  string
	Others   []store.Endpoint
}

// Connect tries a key and options, and saves them if the sender takes the key. An empty key stands for the saved
// one. seenAt is the inbox's address in the admin's browser, which tells several likely endpoints apart.
// What is refused comes back as a [record.Problem].
func (s *Service) Connect(
	ctx context.Context, app core.App, saved *source.Source, key string, options preset.CatchUp, seenAt *url.URL,
) (Connection, error) {
	row, err := app.FindRecordById("sources", saved.ID)
	if err != nil {
		return Connection{}, err
	}
	tried := *saved
	tried.Options.CatchUp = options
	row.Set("options", tried.Options)
	if key != "" {
		row.Set("api_key", key)
		KeyGiven(row)
	}
	// The rules come first, since they keep a saved key from going to a new URL.
	if tried.APIKey, tried.Options.CatchUp, err = normalise(row); err != nil {
		return Connection{}, err
	}
	if tried.APIKey == "" {
		return Connection{}, record.Invalid("api_key", "Paste the key.")
	}
	c := s.clientOf(&tried, &pace{})
	all, err := listEndpoints(ctx, c)
	if err == nil && len(all) > 0 { // a key may have only one of the two permissions
		_, err = c.sender.list(ctx, c, all[0], c.now(), "")
	}
	switch err := needed(err, c); {
	case errors.Is(err, errNoOwner):
		return Connection{}, record.Invalid("repository", err.Error())
	case TroubleOf(err) != "":
		return Connection{}, record.Invalid("api_key", err.Error())
	case err != nil:
		return Connection{}, err
	}

	h := s.homeOf(saved)
	endpoint, err := choose(c, all, h, "")
	if err != nil {
		h.listening = location(seenAt.JoinPath(saved.Path()).String())
		if endpoint, _ = choose(c, all, h, ""); endpoint.ID == "" {
			return Connection{Problem: err.Error(), Others: all}, app.SaveWithContext(ctx, row)
		}
		tried.Options.CatchUp.Endpoint = preset.EndpointID(endpoint.ID)
		row.Set("options", tried.Options)
	}
	return Connection{Endpoint: endpoint}, app.SaveWithContext(ctx, row)
}

// Disconnect removes a source's key, and so turns catch-up off.
func Disconnect(ctx context.Context, app core.App, sourceID string) error {
	row, err := app.FindRecordById("sources", sourceID)
	if err != nil {
		return err
	}
	row.Set("api_key", "")
	return app.SaveWithContext(ctx, row)
}
