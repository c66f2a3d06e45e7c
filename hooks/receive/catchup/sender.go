// Package catchup compares a sender's own list of events with the inbox, and recovers what is missing.
//
// A sender is one file, sender_NAME.go, that registers a [Sender]. For each source with a key, a check finds the
// endpoint (endpoint.go) and reads its list (list.go). The missing events are then asked for one by one
// (recover.go). All progress is in the database, so a kill or a restore only repeats work.
package catchup

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// Sender declares the API of one preset's sender.
type Sender struct {
	// KeyLabel is its own name for the key. Permission says how to make the narrowest one.
	KeyLabel, Permission string
	// NeedsOwner is true if its webhooks belong to a repository or an organization.
	NeedsOwner bool
	// Window is how far back it lists events. Every is the time between two checks.
	Window, Every time.Duration

	// domain is that of its own hosts. There, calls keep these gaps, which leave most of the published limit to the
	// account's other programs. Any host is also held to what its answers say.
	domain            string
	readGap, writeGap time.Duration
	// listsAccount is true if the list has the account's events, whether or not they were sent to the endpoint.
	listsAccount bool

	api
}

// api is the calls that differ from sender to sender.
type api interface {
	// address is the API's base URL for a key.
	address(key string) string
	// checkKey refuses another of the sender's secrets, pasted by mistake.
	checkKey(key string) error

	endpoints(ctx context.Context, c *client) ([]store.Endpoint, error)
	// list returns one page of the events since from, newest first. cursor is empty for the first.
	list(ctx context.Context, c *client, e store.Endpoint, from time.Time, cursor string) (page, error)
	// redeliver asks the sender to send an event to the endpoint again.
	redeliver(ctx context.Context, c *client, e store.Endpoint, ref string) error
	// fetch reads an event. row is what the list had of it, or nil if that is no longer at hand.
	fetch(ctx context.Context, c *client, e store.Endpoint, ref string, row json.RawMessage) (fetched, error)
}

// page is a part of a sender's list. next is the cursor of the next part, or empty after the last.
type page struct {
	events []listed
	next   string
}

// listed is one entry of a sender's list.
type listed struct {
	// id is the one that the preset reads from a request. ref is what the API calls the entry.
	id, ref, eventType string
	at                 time.Time
	// tried means that the sender's first attempt is over, so the event is not simply on its way.
	tried bool
	// row is the entry itself, if it holds the whole event.
	row json.RawMessage
}

// fetched is the unsigned request that would have brought an event.
type fetched struct {
	header http.Header
	body   []byte
	// otherVersion is the body's API version, if an app that expects the endpoint's may refuse it.
	otherVersion string
	// retriesUntil is set while the sender itself still tries to deliver the event.
	retriesUntil time.Time
}

// senders is filled before main starts, by the presets' names.
var senders = map[string]*Sender{}

func register(presetName string, s Sender) { senders[presetName] = &s }

// SenderOf returns a preset's, or nil if its sender cannot be asked.
func SenderOf(p *preset.Preset) *Sender { return senders[p.Name] }

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

// decodeRows reads each entry of a list, and leaves the entries as they are.
func decodeRows[T any](rows []json.RawMessage) ([]T, error) {
	decoded := make([]T, len(rows))
	for i, row := range rows {
		if json.Unmarshal(row, &decoded[i]) != nil {
			return nil, errUnreadable
		}
	}
	return decoded, nil
}

// maxEndpointPages is more than any sender's limit on endpoints needs.
const maxEndpointPages = 20

// allEndpoints gathers the pages of a list of endpoints.
func allEndpoints(read func(cursor string) (some []store.Endpoint, next string, err error)) ([]store.Endpoint, error) {
	var list []store.Endpoint
	cursor := ""
	for range maxEndpointPages {
		some, next, err := read(cursor)
		list, cursor = append(list, some...), next
		if err != nil || next == "" {
			return list, err
		}
	}
	return nil, errUnreadable
}
