package tests

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/tests/harness"
	"onceover/tests/senders"
)

// linkTo returns a page's first link that starts with prefix.
func linkTo(t *testing.T, page harness.Reply, prefix string) string {
	t.Helper()
	found := regexp.MustCompile(`(?:href|action)="(` + regexp.QuoteMeta(prefix) + `[^"]*)"`).FindStringSubmatch(page.Body)
	if found == nil {
		t.Fatalf("no link to %s in:\n%s", prefix, page.Body)
	}
	return html.UnescapeString(found[1])
}

// storyInbox has order 5512 and its neighbours, which arrived in the reverse of their order.
func storyInbox(t *testing.T) *harness.Inbox {
	in := harness.Start(t)
	for _, name := range []string{"Shopify", "Stripe"} {
		in.Create("sources", `{"name":"`+name+`","slug":"`+strings.ToLower(name)+`","preset":"`+strings.ToLower(name)+`","secret":"`+senders.Secret+`"}`)
	}
	start := time.Date(2025, time.December, 26, 10, 42, 50, 0, time.UTC)
	for _, request := range slices.Backward(slices.Concat(senders.Story(5512, start, 24*time.Hour), senders.Neighbours(5512, start))) {
		deliver(t, in, request, senders.Secret).Exactly(answerNew)
	}
	in.AwaitIndex()
	return in
}

func TestAnOrdersStoryIsFoundToldAndErased(t *testing.T) {
	t.Parallel()
	in := storyInbox(t)
	admin := in.Admin()
	const state = "Paid $42.50 on 26 Dec 2025, refunded on 27 Dec 2025, disputed on 28 Dec 2025"
	strangers := []string{"#6512", "$55.12", "#7013", "#7014", "#7015"}

	t.Log("the feed and the export have the story's events, and no neighbour's")
	for _, typed := range []string{"order 5512", "#5512", "what happened to order 5512?"} {
		query := "?q=" + url.QueryEscape(typed)
		admin.Page("/"+query, state, "4 matching events", "3 other events").Without(strangers...)
		if export := admin.Page("/events.csv"+query, "refunds/create", "charge.dispute.created").Without(strangers...); strings.Count(export.Body, "\n") != 5 {
			t.Errorf("the export of %q is:\n%s", typed, export.Body)
		}
	}
	admin.Page("/?q=order+5512&others=1", "#6512", "$55.12", "data.object.amount", "+1 415 555 5512").Without("#5512 placed")
	admin.Page("/?q=order+5512&type=charge.*", "2 matching events")
	admin.Page("/?q=order+6013", "Nothing found", "Period covered", "1 other event").Without(strangers...).Without("Try only")
	admin.Page("/?q=6013", "#7013", "<bdi>number</bdi>: <mark>")
	admin.Page(linkTo(t, admin.Page("/?q=order+6512"), "/stories/"), "no payment seen", "story-head plain")
	admin.Page("/?q=%2442.50", "4 matching events").Without(strangers...)
	admin.Page("/?q=%241042.50", "1 matching event", "#7014")

	t.Log("the story says why each event belongs, and leads to its customer")
	link := linkTo(t, admin.Page("/?q=5512"), "/stories/")
	page := admin.Page(link, state, "Names order 5512", "Names the order by its id", "which Stripe ties to this order", in.URL()+link).Without(strangers...)
	admin.Page(linkTo(t, page, "/customers/"), "ann@example.com", "Order 5512", "Order 7015").Without("Order 6512", "Order 7014")
	dispute := "/events/" + in.Text(`SELECT id FROM events WHERE type = 'charge.dispute.created'`)
	admin.Page(dispute, state, link).Without(strangers...)

	t.Log("erasing the charge takes away the only tie to the dispute")
	charge := in.Text(`SELECT id FROM events WHERE type = 'charge.succeeded' AND summary LIKE '%42.50%'`)
	admin.Submit("/events/" + charge + "/erase").Expect(http.StatusOK)
	in.ExpectInt(0, `SELECT count(*) FROM event_references JOIN events USING (seq) WHERE id = ?`, charge)
	admin.Page(link, "2 events").Without("disputed")
	admin.Page(dispute).Without("Order 5512")
	admin.Get("/stories/0000000000000").Expect(http.StatusNotFound, "No event of this story is here")
	in.ExpectConsistent()
}

func TestASavedSearchIsItsOwnersAlone(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("users", `{"email":"`+viewerEmail+`","password":"`+viewerPassword+`","passwordConfirm":"`+viewerPassword+`"}`)
	in.Post(`[{"event_id":"a","type":"cart.left","text":"blue mug"},{"event_id":"b","type":"cart.left","text":"red mug"},{"event_id":"c","text":"blue mug"}]`)
	in.AwaitIndex()
	admin, viewer := in.Admin(), in.SignIn(viewerEmail, viewerPassword)

	form := linkTo(t, viewer.Page("/?q=mug+-red&type=cart.*", "1 matching event"), "/searches?")
	viewer.Submit(form, "name", " ").Expect(http.StatusOK, "needs a name")
	saved := viewer.Submit(form, "name", "<b>Carts</b>").Expect(http.StatusOK, "&lt;b&gt;Carts", "1 matching event")
	viewer.Submit("/searches?q=other", "name", "<B>CARTS</B>").Expect(http.StatusOK, "you have another named")
	viewer.Submit("/searches?period=soon", "name", "Soon").Expect(http.StatusBadRequest)

	remove := linkTo(t, saved, "/searches/")
	admin.Page("/").Without("Carts")
	admin.Submit(remove).Expect(http.StatusNotFound)
	viewer.Page("/", "Carts", "/?q=mug+-red&type=cart.%2A")
	viewer.Submit(remove).Expect(http.StatusOK, "no longer saved")
	in.ExpectInt(0, `SELECT count(*) FROM saved_searches`)
}
