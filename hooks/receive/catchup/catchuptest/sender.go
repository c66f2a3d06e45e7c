// Package catchuptest has stand-ins for GitHub, Stripe and Paddle, which send webhooks and serve the part of their
// API that lists them. They share no code with the product, and are themselves tested with the senders' libraries.
package catchuptest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"onceover/hooks/event/preset/presettest"
)

// Presets are the senders that there is a stand-in for.
var Presets = []string{"github", "paddle", "stripe"}

// Account is what a test can change about a stand-in.
type Account struct {
	Key string
	// ReadOnly is a key that may not ask for a redelivery. Mute agrees to one, and sends nothing.
	ReadOnly, Mute bool

	// The webhook. Secret signs its requests.
	EndpointID, EndpointURL, Secret string
	EndpointCreated                 time.Time
	Disabled                        bool
	// OtherURLs are those of the account's other webhooks, which get no events.
	OtherURLs []string
	// Types and Version are a Stripe endpoint's, and AccountVersion is the one that Stripe's list is in.
	Types                   []string
	Version, AccountVersion string
	// Form has GitHub send forms.
	Form bool

	// Offline loses every delivery on its way.
	Offline bool
	// Lag is how long an event takes to enter the list.
	Lag time.Duration
	// PageSize caps a page.
	PageSize int
	// Intercept sees each call first, and reports whether it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Sender is one stand-in, on loopback.
type Sender struct {
	Preset, URL string
	// Type is one that the webhook subscribes to.
	Type string

	api    api
	now    func() time.Time
	client *http.Client

	mu       sync.Mutex
	account  Account
	events   []*event
	attempts []*attempt
	calls    []string
}

// api is what differs between the senders. Its methods are called with the lock held.
type api interface {
	eventID(number int) string
	request(a *attempt) (http.Header, []byte)
	// routes may leave a redelivery in the reply.
	routes() map[string]func(*http.Request) reply
	refusal(status int, message string) reply
}

type event struct {
	id, eventType string
	number        int
	at            time.Time
	delivered     bool
}

type attempt struct {
	*event
	serial     int
	sentAt     time.Time
	redelivery bool
	accepted   bool
}

type object = map[string]any

type reply struct {
	status    int
	body      any
	link      string
	redeliver *attempt
}

// New starts a stand-in whose webhook has this URL. It takes the time from now.
func New(t testing.TB, preset, endpointURL string, now func() time.Time) *Sender {
	s := &Sender{Preset: preset, now: now, client: &http.Client{Transport: &http.Transport{}},
		account: Account{EndpointURL: endpointURL, EndpointCreated: now().AddDate(-1, 0, 0), PageSize: 200}}
	s.api = map[string]func(*Sender) api{"github": newGitHub, "stripe": newStripe, "paddle": newPaddle}[preset](s)
	mux := http.NewServeMux()
	for pattern, route := range s.api.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Cleanup(s.client.CloseIdleConnections)
	s.URL = server.URL
	return s
}

// Account returns the present settings.
func (s *Sender) Account() Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account
}

// Change changes the settings.
func (s *Sender) Change(change func(*Account)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.account)
}

// Source returns the fields of a source that is set up for this stand-in, as JSON.
func (s *Sender) Source() string {
	options := object{"api_url": s.URL}
	if s.Preset == "github" {
		options["repository"] = Repository
	}
	return string(encode(object{"slug": s.Preset, "preset": s.Preset, "secret": s.Account().Secret,
		"api_key": s.Account().Key, "options": object{"catch_up": options}}))
}

// Send makes events happen, tries once to deliver each, and returns their ids.
func (s *Sender) Send(count int) (ids []string) {
	for range count {
		ids = append(ids, s.SendAt(s.Type, s.now()))
	}
	return ids
}

// SendAt is Send for one event. Call it in the order of the times.
func (s *Sender) SendAt(eventType string, at time.Time) (id string) {
	s.mu.Lock()
	number := len(s.events) + 1
	e := &event{id: s.api.eventID(number), eventType: eventType, number: number, at: at}
	s.events = append(s.events, e)
	var first *attempt
	if types := s.account.Types; !s.account.Disabled && (types == nil || types[0] == "*" || slices.Contains(types, eventType)) {
		first = s.attempt(e, at, false)
	}
	s.mu.Unlock()
	s.deliver(first)
	return e.id
}

// Retry delivers an event again, as the sender does by itself, and returns the answer.
func (s *Sender) Retry(id string) string {
	s.mu.Lock()
	i := slices.IndexFunc(s.attempts, func(a *attempt) bool { return a.id == id })
	again := s.attempts[i]
	s.mu.Unlock()
	return s.deliver(again)
}

// Calls counts the API's calls so far whose method and URL hold a text.
func (s *Sender) Calls(text string) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if strings.Contains(call, text) {
			count++
		}
	}
	return count
}

func (s *Sender) attempt(e *event, at time.Time, redelivery bool) *attempt {
	a := &attempt{event: e, serial: len(s.attempts) + 1, sentAt: at, redelivery: redelivery}
	s.attempts = append(s.attempts, a)
	return a
}

func (s *Sender) deliver(a *attempt) (answer string) {
	s.mu.Lock()
	account := s.account
	if a == nil || account.Offline || a.redelivery && account.Mute {
		s.mu.Unlock()
		return ""
	}
	header, body := s.api.request(a)
	s.mu.Unlock()
	presettest.Sign(s.Preset, account.Secret, account.EndpointURL, header, body, s.now())
	request, err := http.NewRequest(http.MethodPost, account.EndpointURL, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header = header
	response, err := s.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode/100 == 2 {
		s.mu.Lock()
		a.accepted, a.delivered = true, true
		s.mu.Unlock()
	}
	return string(text)
}

// serve makes a redelivery before it answers, so that tests need not wait for one.
func (s *Sender) serve(w http.ResponseWriter, r *http.Request, route func(*http.Request) reply) {
	w.Header().Set("Date", s.now().UTC().Format(http.TimeFormat))
	s.mu.Lock()
	s.calls = append(s.calls, r.Method+" "+r.URL.String())
	account := s.account
	s.mu.Unlock()
	if account.Intercept != nil && account.Intercept(w, r) {
		return
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	var answer reply
	s.mu.Lock()
	switch {
	case !strings.EqualFold(scheme, "Bearer") || key != account.Key:
		answer = s.api.refusal(http.StatusUnauthorized, "Invalid API key provided: "+key)
	case r.Method == http.MethodPost && account.ReadOnly:
		answer = s.api.refusal(http.StatusForbidden, "This key may not do that.")
	default:
		answer = route(r)
	}
	s.mu.Unlock()
	s.deliver(answer.redeliver)
	w.Header().Set("Content-Type", "application/json")
	if answer.link != "" {
		w.Header().Set("Link", answer.link)
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(encode(answer.body)) // the caller may have gone
}

// listed reports whether something of this time is in a list that reaches back so many days.
func (s *Sender) listed(at time.Time, days int) bool {
	age := s.now().Sub(at)
	return age >= s.account.Lag && age <= time.Duration(days)*24*time.Hour
}

// pageOf returns the rows that match, from the newest back, after the one whose id is the cursor.
func pageOf[T any](rows []T, size int, cursor string, id func(T) string, matches func(T) bool) (page []T, more bool) {
	for _, row := range slices.Backward(rows) {
		switch {
		case cursor != "":
			if id(row) == cursor {
				cursor = ""
			}
		case !matches(row):
		case len(page) == size:
			return page, true
		default:
			page = append(page, row)
		}
	}
	return page, false
}

// pageSize reads a parameter that has a default and a maximum.
func (s *Sender) pageSize(r *http.Request, name string, usual, most int) int {
	size, err := strconv.Atoi(r.FormValue(name))
	if err != nil {
		size = usual
	}
	return min(size, most, s.account.PageSize)
}

// only refuses a parameter that the real route does not have. Indexes, as in types[0], are left out of the names.
func (s *Sender) only(names string, route func(*http.Request) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		for name := range r.URL.Query() {
			if !slices.Contains(strings.Fields(names), strings.TrimRight(name, "[0123456789]")) {
				return s.api.refusal(http.StatusBadRequest, "Received unknown parameter: "+name)
			}
		}
		return route(r)
	}
}

// endpoints calls add for each of the account's webhooks. The one that gets the events is the last.
func (s *Sender) endpoints(add func(id, url string, disabled bool) object) []object {
	var list []object
	for i, url := range s.account.OtherURLs {
		list = append(list, add(fmt.Sprint(s.account.EndpointID, i), url, false))
	}
	return append(list, add(s.account.EndpointID, s.account.EndpointURL, s.account.Disabled))
}

func encode(value any) []byte {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err)
	}
	return text
}
