package catchuptest_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"onceover/hooks/receive/catchup/catchuptest"
)

// receive starts a stand-in whose deliveries go to read, and returns the ids that this has found so far.
func receive(t *testing.T, preset string, read func(*http.Request) (string, error)) (*catchuptest.Sender, func() []string) {
	t.Parallel()
	var mu sync.Mutex
	var ids []string
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		id, err := read(r)
		if err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		ids = append(ids, id)
	}))
	t.Cleanup(app.Close)
	return catchuptest.New(t, preset, app.URL, time.Now), func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(ids)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGitHubsLibraryReadsItsStandIn(t *testing.T) {
	var s *catchuptest.Sender
	s, received := receive(t, "github", func(r *http.Request) (string, error) {
		payload, err := github.ValidatePayload(r, []byte(s.Account().Secret))
		if err == nil {
			_, err = github.ParseWebHook(github.WebHookType(r), payload)
		}
		return github.DeliveryID(r), err
	})
	sent := s.Send(3)
	s.Change(func(a *catchuptest.Account) { a.Form, a.OtherURLs = true, []string{"https://ci.example.com/"} })
	sent = append(sent, s.Send(2)...)
	client, err := github.NewClient(github.WithURLs(new(s.URL+"/"), new(s.URL+"/")), github.WithAuthToken(s.Account().Key))
	must(t, err)
	ctx := t.Context()

	_, first, err := client.Organizations.ListHooks(ctx, "acme", &github.ListOptions{PerPage: 1})
	must(t, err)
	hooks, _, err := client.Repositories.ListHooks(ctx, "acme", "site", &github.ListOptions{PerPage: 1, Page: first.NextPage})
	must(t, err)
	hook, account := hooks[0], s.Account()
	if strconv.FormatInt(hook.GetID(), 10) != account.EndpointID || hook.Config.GetURL() != account.EndpointURL ||
		!hook.GetActive() || hook.GetCreatedAt().Unix() != account.EndpointCreated.Unix() {
		t.Fatalf("the hook is %v", hook)
	}

	var listed []string
	var oldest *github.HookDelivery
	for options := (&github.ListCursorOptions{PerPage: 2}); ; {
		page, response, err := client.Repositories.ListHookDeliveries(ctx, "acme", "site", hook.GetID(), options)
		must(t, err)
		for _, oldest = range page {
			listed = slices.Insert(listed, 0, oldest.GetGUID())
		}
		if options.Cursor = response.Cursor; options.Cursor == "" {
			break
		}
	}
	if !slices.Equal(listed, sent) || oldest.GetID() != catchuptest.FirstDeliveryID || oldest.GetEvent() != "issues" ||
		oldest.GetAction() != "opened" || time.Since(oldest.GetDeliveredAt().Time) > time.Hour {
		t.Fatalf("listed %v, the oldest as %v", listed, oldest)
	}

	whole, _, err := client.Organizations.GetHookDelivery(ctx, "acme", hook.GetID(), oldest.GetID())
	must(t, err)
	payload, err := whole.ParseRequestPayload()
	must(t, err)
	if issue, ok := payload.(*github.IssuesEvent); !ok || issue.Issue.GetNumber() != 1 || whole.Request.GetHeader("X-GitHub-Delivery") != sent[0] {
		t.Errorf("the delivery is %v", whole)
	}
	_, _, err = client.Repositories.RedeliverHookDelivery(ctx, "acme", "site", hook.GetID(), oldest.GetID())
	if _, accepted := errors.AsType[*github.AcceptedError](err); !accepted || !slices.Equal(received(), append(sent, sent[0])) {
		t.Errorf("the redelivery gave %v, and the app has %v", err, received())
	}
}

func TestStripesLibraryReadsItsStandIn(t *testing.T) {
	var s *catchuptest.Sender
	s, received := receive(t, "stripe", func(r *http.Request) (string, error) {
		body, _ := io.ReadAll(r.Body)
		event, err := webhook.ConstructEvent(body, r.Header.Get("Stripe-Signature"), s.Account().Secret)
		return event.ID, err
	})
	s.SendAt(s.Type, time.Now().Add(-2*time.Hour))
	s.SendAt("customer.created", time.Now())
	sent := s.Send(5)
	s.Change(func(a *catchuptest.Account) { a.OtherURLs, a.PageSize = []string{"https://ci.example.com/"}, 1 })
	if got := received(); !slices.Equal(got[1:], sent) {
		t.Errorf("the app has %v", got)
	}
	connect := func(key string) *stripe.Client {
		return stripe.NewClient(key, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
			URL: new(s.URL), EnableTelemetry: new(false), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
		})))
	}
	client, ctx, account := connect(s.Account().Key), t.Context(), s.Account()

	var endpoint *stripe.WebhookEndpoint
	for e, err := range client.V1WebhookEndpoints.List(ctx, &stripe.WebhookEndpointListParams{}).All(ctx) {
		must(t, err)
		endpoint = e
	}
	if endpoint.ID != account.EndpointID || endpoint.URL != account.EndpointURL || endpoint.Status != "enabled" ||
		endpoint.APIVersion != stripe.APIVersion || !slices.Equal(endpoint.EnabledEvents, account.Types) ||
		endpoint.Created != account.EndpointCreated.Unix() {
		t.Fatalf("the endpoint is %+v", endpoint)
	}

	params := &stripe.EventListParams{Types: stripe.StringSlice(account.Types), Limit: new(int64(100)),
		CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: time.Now().Add(-time.Hour).Unix()}}
	var listed []string
	for e, err := range client.V1Events.List(ctx, params).All(ctx) {
		must(t, err)
		listed = slices.Insert(listed, 0, e.ID)
	}
	one, err := client.V1Events.Retrieve(ctx, sent[0], nil)
	must(t, err)
	if !slices.Equal(listed, sent) || one.Type != stripe.EventTypeChargeSucceeded || one.APIVersion != stripe.APIVersion || one.Created == 0 {
		t.Errorf("listed %v, the first as %+v", listed, one)
	}
	_, err = connect("rk_live_wrong").V1Events.Retrieve(ctx, sent[0], nil)
	if refusal, ok := errors.AsType[*stripe.Error](err); !ok || refusal.HTTPStatusCode != http.StatusUnauthorized {
		t.Errorf("a wrong key gave %v", err)
	}
}

func TestPaddlesLibraryReadsItsStandIn(t *testing.T) {
	sdk := os.Getenv("ONCEOVER_TEST_PADDLE_SDK")
	if sdk == "" {
		t.Skip("needs Node, and the folder of @paddle/paddle-node-sdk in ONCEOVER_TEST_PADDLE_SDK")
	}
	s, received := receive(t, "paddle", func(*http.Request) (string, error) { return "", nil })
	s.Change(func(a *catchuptest.Account) { a.Offline = true })
	s.SendAt(s.Type, time.Now().AddDate(0, 0, -9))
	failed, retried := s.SendAt(s.Type, time.Now().AddDate(0, 0, -4)), s.Send(1)[0]
	s.Change(func(a *catchuptest.Account) { a.Offline = false })
	delivered, account := s.Send(1)[0], s.Account()

	got, err := exec.Command("node", "testdata/paddle.cjs", sdk, s.URL, account.Key, account.EndpointID,
		time.Now().AddDate(0, 0, -5).UTC().Format(time.RFC3339)).CombinedOutput()
	want := fmt.Sprintf(`%s url %s true
%s customer.created delivered event true ntf_01h00000000000000000000005
%s customer.created needs_retry event true notification_cannot_replay
%s customer.created failed event true ntf_01h00000000000000000000006
`, account.EndpointID, account.EndpointURL, delivered, retried, failed)
	if err != nil || string(got) != want || len(received()) != 3 {
		t.Errorf("%v, with %d deliveries:\n%s", err, len(received()), got)
	}
}
