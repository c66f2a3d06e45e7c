package story_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/insight/story"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
	"onceover/tests/suite"
)

type event = storytest.Event

const day = 24 * time.Hour

var stripe, order = storytest.Stripe, storytest.Order

type inbox struct {
	*storytest.Inbox
	t   *testing.T
	ctx context.Context
}

func newInbox(t *testing.T) inbox {
	t.Parallel()
	return inbox{storytest.New(t), t, t.Context()}
}

func (in inbox) named(kind, value string) []story.Story {
	in.t.Helper()
	found, err := in.Finder.Named(in.ctx, kind, value)
	if err != nil {
		in.t.Fatal(err)
	}
	return found.Stories
}

func ids(entries []story.Entry) string {
	var list []string
	for _, e := range entries {
		list = append(list, e.EventID)
	}
	return strings.Join(list, " ")
}

// expect checks the stories of "kind value": each one's events by time, with its unsure ones after a ?.
func (in inbox) expect(name string, want ...string) []story.Story {
	in.t.Helper()
	kind, value, _ := strings.CutLast(name, " ")
	stories := in.named(kind, value)
	var got []string
	for _, s := range stories {
		got = append(got, strings.TrimSuffix(ids(s.Entries)+" ? "+ids(s.Unsure), " ? "))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		in.t.Fatalf("%s has the stories %q, want %q", name, got, want)
	}
	return stories
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func state(s story.Story) string { return s.State(time.UTC, storytest.Start) }

const whole = "checkout order intent charge refund dispute"

func TestAStoryIsTheSameInWhateverOrderItsEventsArrive(t *testing.T) {
	in, random := newInbox(t), rand.New(rand.NewPCG(suite.Seed(), 2))
	var link string
	for range 12 {
		events := slices.Concat(storytest.Story5512(), storytest.Neighbours())
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		in.Run(`DELETE FROM events`)
		in.Put(events...)
		s := in.expect("order 5512", whole)[0]
		equal(t, s.Title+": "+state(s), "Order 5512: Paid $42.50 on 26 Dec, refunded on 27 Dec, disputed on 28 Dec")
		if link == "" {
			link = s.ID
		}
		equal(t, s.ID, link)
	}
	for _, name := range []string{"order #5512", " 5512", "order 8200000005512", "payment ch_3Qa1AnnAnnAnn1", " dp_1Qa1AnnAnnAnn1", "charge PI_3Qa1AnnAnnAnn1"} {
		in.expect(name, whole)
	}
	in.expect("order 6512", "number")
	in.expect("order 7003", "again")
	in.expect("order 6002") // order 7002's "number"
}

func TestAStorySaysWhyEachEventBelongsAndCopiesAsText(t *testing.T) {
	in := newInbox(t)
	in.Put(storytest.Story5512()...)
	s := in.named("order", "5512")[0]
	for i, want := range []string{
		"Names checkout 3700000000001, which shopify ties to this order", "Names order 5512", "Names order 5512",
		"Names payment ch_3Qa1AnnAnnAnn1, which stripe ties to this order", "Names the order by its id, 8200000005512",
		"Names payment ch_3Qa1AnnAnnAnn1, which stripe ties to this order",
	} {
		equal(t, s.Entries[i].Why, want)
	}
	text := s.Text(time.FixedZone("JST", 9*3600), "https://inbox.example")
	for _, want := range []string{"Order 5512 (shopify)\nPaid $42.50 on 26 Dec 2026, ", "Customer: ann@example.com\n",
		"28 Dec 2026, 19:00 JST  stripe: Payment of $42.50 disputed\n", "https://inbox.example/stories/" + s.ID} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestALinkOutlivesNewEventsAndErasedOnes(t *testing.T) {
	in, events := newInbox(t), storytest.Story5512()
	in.Put(events[5])
	early := in.expect("dispute dp_1Qa1AnnAnnAnn1", "dispute")[0]
	stored := in.Put(events[:5]...)
	late := in.expect("order 5512", whole)[0]
	follow := func(link, want string) {
		t.Helper()
		stories, err := in.Finder.ByID(in.ctx, link)
		if err != nil || len(stories) != 1 || ids(stories[0].Entries) != want {
			t.Errorf("%s leads to %v, %v; want %s", link, stories, err, want)
		}
	}
	follow(early.ID, whole)

	// Only the order said that its number and its id are one thing.
	if err := in.Erase(stored[1].Seq, func(e inbound.Envelope, _ []byte) inbound.Envelope { return e }); err != nil {
		t.Fatal(err)
	}
	follow(late.ID, "refund")
	in.expect("order 5512", "intent charge dispute")
	if _, err := in.ReferringAt(in.ctx, stored[1].Seq); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an erased event has references: %v", err)
	}
	if _, err := in.Finder.CustomerNamed(in.ctx, "6100000000001"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an erased event's customer is found: %v", err)
	}
	for _, link := range []string{"", "x", `"*`, "0000000000000", late.ID + "-nosuchsource"} {
		if stories, err := in.Finder.ByID(in.ctx, link); err != nil || len(stories) > 0 {
			t.Errorf("%q leads to %v, %v", link, stories, err)
		}
	}
}

func otherShop(id, source, email string) event {
	e := order(id, 5512, "7.00", email, "")
	e.Source, e.Body = source, strings.Replace(e.Body, "820000000", "990000000", 1)
	return e
}

func TestTheSameNumberInTwoShopsIsKeptApart(t *testing.T) {
	in := newInbox(t)
	in.SetSource("outlet", "shopify", "{}")
	charge := func(id, more string) event {
		return stripe(id, "charge.succeeded", `"id":"ch_3Qa1`+id+`0000001","object":"charge","amount":700,"metadata":{"order_id":"5512"}`+more, time.Hour)
	}
	in.Put(order("here", 5512, "42.50", "ann@example.com", ""), otherShop("there", "outlet", "bob@example.com"),
		charge("either", ""), charge("bobs", `,"receipt_email":"Bob@example.com"`))
	stories := in.expect("order 5512", "here ? either", "there bobs ? either")
	equal(t, state(stories[1]), "Placed for $42.50 on 26 Dec, no payment seen")
	equal(t, fmt.Sprint(stories[1].Place, stories[1].Rivals), fmt.Sprint("shopify", []story.Heading{stories[0].Heading}))

	// Someone who sees only one shop is not shown the other's payments as its own.
	limited := in
	limited.ctx = store.WithScope(in.ctx, store.Only(in.Sources.BySlug("shopify").ID, in.Sources.BySlug("stripe").ID))
	for _, s := range limited.expect("order 5512", "bobs", "here ? either") {
		if slices.ContainsFunc(s.Rivals, func(h story.Heading) bool { return h.Place == "outlet" }) || s.Place == "outlet" {
			t.Errorf("a hidden shop shows in %v", s)
		}
	}

	in.SetSource("shopify", "shopify", `{"shop":"Main"}`)
	in.SetSource("outlet", "shopify", `{"shop":"Outlet"}`)
	in.SetSource("stripe", "stripe", `{"shop":"outlet"}`)
	in.expect("order 5512", "here", "there either bobs")
}

func TestTwoShopsAreKeptApartInOneSourceAndWithOneCustomer(t *testing.T) {
	in := newInbox(t)
	in.SetSource("a", "generic", "{}")
	in.SetSource("b", "generic", "{}")
	in.Put(order("here", 5512, "42.50", "ann@example.com", ""), otherShop("there", "shopify", "ann@example.com"),
		event{Source: "a", ID: "a1", Type: "order.created", Body: `{"order_id":100,"email":"ann@example.com"}`},
		event{Source: "b", ID: "b1", Type: "order.created", Body: `{"order_id":100,"email":"ann@example.com"}`},
		event{Source: "b", ID: "b2", Type: "order.shipped", Body: `{"order_id":100}`},
		event{Source: "a", ID: "a3", Type: "order.paid", Body: `{"order_id":200,"email":"ann@example.com"}`},
		event{Source: "b", ID: "b3", Type: "order.paid", Body: `{"order_id":200,"email":"bob@example.com"}`})
	in.expect("order 5512", "here", "there")
	in.expect("order 100", "a1", "b1 b2")
	in.expect("order 200", "a3", "b3")
}

func TestOneOrdersIDIsNotAnothersNumber(t *testing.T) {
	in := newInbox(t)
	woo := func(id string, orderID, number int) event {
		return event{Source: "woocommerce", ID: id, Type: "order.created", Body: fmt.Sprintf(`{"id":%d,"number":"%d","total":"5.00","currency":"EUR"}`, orderID, number)}
	}
	in.Put(woo("old", 5512, 5100))
	in.expect("order 5512")
	in.Put(woo("new", 6000, 5512))
	s := in.expect("order 5512", "new")[0]
	for _, s := range []story.Story{s, in.expect("order 5100", "old")[0]} {
		if linked, err := in.Finder.ByID(in.ctx, s.ID); err != nil || len(linked) != 1 || linked[0].Title != s.Title {
			t.Errorf("the link of %s leads to %v, %v", s.Title, linked, err)
		}
	}
}

func TestWhatTwoOrdersShareNeverMergesThem(t *testing.T) {
	in := newInbox(t)
	const shared = `"customer_id":7,"product_id":9,"subscription_id":"sub_1","email":"ann@example.com"`
	own := func(id, eventType, body string) event {
		return event{Source: "default", ID: id, Type: eventType, Body: "{" + body + "}"}
	}
	in.Put(own("one", "order.created", `"order_id":1001,"payment_id":"pay_0123456789abc",`+shared),
		own("two", "order.created", `"order_id":1002,"payment_id":"pay_0123456789abc",`+shared),
		own("dispute", "dispute.created", `"payment_id":"pay_0123456789abc"`),
		own("payout", "payout.paid", `"orders":[{"id":1001},{"id":1002},{"id":1003}]`),
		own("three", "order.created", `"order_id":1004,"transaction_id":"n/a","customer":{"last":{"order_id":1001}},`+shared),
		own("plan", "subscription.cancelled", shared),
		stripe("session", "checkout.session.completed", `"id":"cs_a1B2c3D4e5F6g7","object":"checkout.session","client_reference_id":"1004"`, 0))
	in.expect("order 1001", "one ? payout dispute")
	in.expect("order 1002", "two ? payout dispute")
	in.expect("order 1004", "three ? session")
	in.expect("subscription sub_1", "plan")
	if found, err := in.Finder.Named(in.ctx, "order", "1003"); err != nil || len(found.Stories) != 0 || len(found.Seqs) != 1 {
		t.Errorf("an order that is only listed gives %v, %v", found, err)
	}
}

func TestAHiddenEventJoinsNothing(t *testing.T) {
	in := newInbox(t)
	stored := in.Put(order("order", 5512, "42.50", "ann@example.com", ""),
		stripe("byID", "charge.succeeded", `"id":"ch_3Qa1AnnAnnAnn1","object":"charge","metadata":{"order_id":"8200000005512"}`, 0))
	in.expect("order 5512", "order byID")
	in.ctx = store.WithScope(in.ctx, store.Only(stored[1].SourceID))
	in.expect("order 5512")
	s := in.expect("order 8200000005512", "byID")[0]
	equal(t, s.Title+" "+s.Place+" "+s.Customer.Name, "Order 8200000005512 stripe ")
	_, hiddenEvent := in.Finder.Of(in.ctx, stored[0].Seq)
	_, hiddenCustomer := in.Finder.CustomerNamed(in.ctx, "ann@example.com")
	if !errors.Is(hiddenEvent, store.ErrNotFound) || !errors.Is(hiddenCustomer, store.ErrNotFound) {
		t.Errorf("got %v and %v", hiddenEvent, hiddenCustomer)
	}
}

func TestStoredEventsGetTheKeysThatAnAdminNamesLater(t *testing.T) {
	in := newInbox(t)
	in.SetSource("depot", "generic", "{}")
	in.Put(order("order", 5512, "42.50", "ann@example.com", ""),
		event{Source: "depot", ID: "parcel", Type: "parcel.left", After: day, Body: `{"meta":{"PO":"#5512"},"trip_code":"T-9"}`},
		event{Source: "depot", ID: "trip", Type: "trip.ended", After: 2 * day, Body: `{"tripCode":"t9"}`})
	in.expect("order 5512", "order")
	in.SetSource("depot", "generic", `{"reference_keys":["order=meta.po","trip_code"]}`)
	in.CatchUp()
	in.expect("order 5512", "order parcel trip")
	in.expect("trip T-9", "order parcel trip")
	in.SetSource("depot", "generic", `{"reference_keys":["order=meta.po"],"secret_keys":["po"]}`)
	in.CatchUp()
	in.expect("order 5512", "order")
	if behind, err := in.IndexBehind(in.ctx); behind || err != nil {
		t.Errorf("the index is behind: %v", err)
	}
}

func TestPullRequestsIncidentsAndMessagesHaveStories(t *testing.T) {
	in := newInbox(t)
	const sha = "9f2c41d7a1b2c3d4e5f60718293a4b5c6d7e8f90"
	pull := func(id, eventType, repository string, merged bool, after time.Duration) event {
		return event{Source: "github", ID: id, Type: eventType, After: after, Body: fmt.Sprintf(`{"repository":{"full_name":%[1]q},`+
			`"pull_request":{"number":7,"merged":%[2]t,"html_url":"https://git.example/%[1]s/pull/7","head":{"sha":"%[3]s%[4]d"}}}`, repository, merged, sha[:39], len(repository))}
	}
	in.Put(pull("opened", "pull_request.opened", "acme/site", false, 0), pull("merged", "pull_request.closed", "acme/site", true, day),
		pull("other", "pull_request.opened", "acme/api", false, 0),
		event{Source: "github", ID: "check", Type: "check_run.completed", After: time.Hour, Body: `{"repository":{"full_name":"acme/site"},"check_run":{"head_sha":"` + sha[:39] + `9"}}`},
		event{Source: "github", ID: "comment", Type: "issue_comment.created", After: 2 * time.Hour,
			Body: `{"issue":{"number":7,"html_url":"https://git.example/acme/site/pull/7","pull_request":{"html_url":"https://git.example/acme/site/pull/7"}}}`},
		event{Source: "github", ID: "star", Type: "star.created", Body: `{"repository":{"full_name":"acme/site"}}`},
		event{Source: "pagerduty", ID: "down", Type: "incident.triggered", Body: `{"event":{"data":{"id":"PINC1","number":42,"service":{"id":"S"}}}}`},
		event{Source: "pagerduty", ID: "up", Type: "incident.resolved", After: day, Body: `{"event":{"data":{"id":"PINC1","number":42,"service":{"id":"S"}}}}`},
		event{Source: "sendgrid", ID: "sent", Type: "processed", Body: `{"sg_message_id":"m1"}`},
		event{Source: "sendgrid", ID: "bounce", Type: "bounce", After: day, Body: `{"sg_message_id":"m1"}`})
	s := in.expect("PR 7", "opened check comment merged", "other")[0]
	equal(t, s.Title+" in "+s.Place+": "+state(s), "Pull request 7 in acme/site: Opened on 26 Dec, merged on 27 Dec")
	equal(t, state(in.expect("incident 42", "down up")[0]), "Triggered on 26 Dec, resolved on 27 Dec")
	equal(t, state(in.expect("message m1", "sent bounce")[0]), "Sent on 26 Dec, bounced on 27 Dec")
}

func TestACustomersPageListsOnlyTheirStories(t *testing.T) {
	in := newInbox(t)
	in.Put(slices.Concat(storytest.Story5512(), storytest.Neighbours(), []event{
		stripe("byID", "invoice.paid", `"id":"in_1Qa1AnnAnnAnn1","object":"invoice","number":"A-1","customer":"cus_AnnAnnAnnAnn1"`, 3*day),
		stripe("gift", "charge.succeeded", `"id":"ch_3Qa1GiftGift11","object":"charge","customer":"cus_AnnAnnAnnAnn1","receipt_email":"bob@example.com"`, 0),
		stripe("moved", "customer.updated", `"id":"cus_AnnAnnAnnAnn1","object":"customer"`, 0),
	})...)
	ann, err := in.Finder.CustomerNamed(in.ctx, "Ann@Example.com")
	h, failed := in.Finder.History(in.ctx, ann.ID, 0)
	if err := errors.Join(err, failed); err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, s := range h.Stories {
		titles = append(titles, s.Title)
	}
	equal(t, fmt.Sprint(h.Name, titles, ids(h.Loose), h.Next), fmt.Sprint("ann@example.com", []string{"Invoice A-1", "Order 5512", "Order 7003"}, "moved", 0))
}

func TestACustomersPagesHaveEachStoryOnce(t *testing.T) {
	in := newInbox(t)
	var events []event
	for n := range 90 {
		events = append(events, order(fmt.Sprint(n), 2000+n%45, "1.00", "ann@example.com", ""))
	}
	in.Put(events...)
	ann, _ := in.Finder.CustomerNamed(in.ctx, "ann@example.com")
	seen := map[string]int{}
	for before, pages := int64(0), 0; before != 0 || pages == 0; pages++ {
		h, err := in.Finder.History(in.ctx, ann.ID, before)
		if err != nil || pages > 5 {
			t.Fatal(pages, err)
		}
		for _, s := range h.Stories {
			seen[s.Title]++
			if seen[s.Title] > 1 {
				t.Errorf("%s is listed twice", s.Title)
			}
		}
		before = h.Next
	}
	equal(t, len(seen), 45)
}

func TestAReferenceThatHundredsShareJoinsNothingOrIsCutAndSaysSo(t *testing.T) {
	in := newInbox(t)
	var events []event
	for n := range 320 {
		events = append(events, event{Source: "default", ID: fmt.Sprint(n), Type: "order.created", Body: fmt.Sprintf(`{"order_id":%d,"payment_id":"free"}`, 1000+n)},
			event{Source: "default", ID: fmt.Sprint("update", n), Type: "order.created", Body: `{"order_id":7}`})
	}
	in.Put(append(events, event{Source: "default", ID: "dispute", Type: "dispute.created", Body: `{"payment_id":"free"}`})...)
	equal(t, in.expect("order 1000", "0 ? dispute")[0].Cut, false)
	equal(t, len(in.named("payment", "free")), 10)
	busy := in.named("order", "7")[0]
	equal(t, busy.Cut && !busy.Unpaid() && !strings.Contains(state(busy), "no payment"), true)
}

func TestDozensOfPaymentsDoNotCrowdOutTheirOrder(t *testing.T) {
	in := newInbox(t)
	var payments strings.Builder
	for n := range 70 {
		fmt.Fprintf(&payments, `"try%d":{"payment_id":"pay_%[1]d"},`, n)
	}
	in.Put(event{Source: "default", ID: "failed", Type: "payment.failed", Body: `{` + payments.String() + `"order_id":5512}`})
	in.expect("order 5512", "failed")
}
