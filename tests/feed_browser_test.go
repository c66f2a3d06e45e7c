package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/browser"
	"onceover/tests/harness"
)

func TestTheFeedShowsWhatItsListAndExportUse(t *testing.T) {
	t.Parallel()
	tab := browser.Open(t, "UTC", browser.Phone)
	in := harness.Start(t)
	in.Create("sources", `{"slug":"shop","name":"Shop","preset":"generic"}`)
	in.Post(numberedBatch(30))
	in.Send("/webhook/shop", `{"event_id":"mug","text":"A blue mug"}`).Expect(http.StatusOK)
	in.AwaitIndex()

	// The proxy lets refreshes hang.
	var hanging atomic.Pointer[chan struct{}]
	target, _ := url.Parse(in.URL())
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if release := hanging.Load(); release != nil && r.Header.Get("HX-Request") != "" {
			select {
			case <-*release:
			case <-r.Context().Done():
			}
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	defer proxy.CloseClientConnections()
	defer tab.ExpectNoAnswer()
	tab.Go(proxy.URL).Type("email", harness.AdminEmail).Type("password", harness.AdminPassword).Enter().Sees("Latest events")
	value := func(expression string) string { return browser.Eval[string](tab, "String("+expression+")") }
	above := func(first, second string) bool {
		return browser.Eval[bool](tab, fmt.Sprintf(`document.querySelector(%q).offsetTop < document.querySelector(%q).offsetTop`, first, second))
	}

	t.Log("on a phone the chart comes before the list, and gives its values to a touch")
	if !above(".chart", "#events") {
		t.Error("the chart is below the list")
	}
	tab.Do(chromedp.Click(".chart g:last-of-type"))
	tab.Sees(": 31 events, 0 duplicates")

	t.Log("Enter applies the source menu, and Back undoes it")
	tab.Do(chromedp.SendKeys("[name=source]", kb.End))
	tab.Enter().Sees("1 matching event", "A blue mug").SeesNo("parcel")
	value(`history.back()`)
	tab.Await("Latest events")
	if source := value(`document.querySelector("[name=source]").value`); source != "" {
		t.Errorf("after Back the menu says %q over all events", source)
	}

	t.Log("Export takes dates that were picked and not sent")
	tab.Do(chromedp.SendKeys("[name=period]", kb.End+kb.ArrowUp))
	for day, rows := range map[time.Time]int{time.Now().AddDate(0, 0, 2): 0, time.Now().AddDate(0, 0, -2): 31} {
		value(fmt.Sprintf(`(field => { field.value = %q; field.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector("[name=from]"))`, day.Format(time.DateOnly)))
		export := browser.Eval[string](tab, `fetch(document.querySelector("a[href*='.csv']").href).then(answer => answer.text())`)
		if got := strings.Count(export, "\n") - 1; got != rows {
			t.Errorf("from %s the export has %d rows, want %d", day, got, rows)
		}
	}

	t.Log("an event's actions are at its top, and the search outlasts them")
	tab.Go(proxy.URL + "/?q=mug").Follow("A blue mug")
	if !above(".event-actions", ".event .card") {
		t.Error("the actions are below the facts")
	}
	value(`fetch("/?q=another+tab")`)
	tab.Follow("Erase its content").Follow("Cancel").Follow("Events").Sees("1 matching event", "A blue mug")

	t.Log("a refresh that hangs says so, until it ends")
	release := make(chan struct{})
	hanging.Store(&release)
	tab.Await("this page is out of date")
	close(release)
	harness.Eventually(t, "the notice goes", func() bool { return !strings.Contains(tab.Text(), "out of date") })
}

func TestAnEventsPageLeadsBackToTheSearchWithoutJavaScript(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"mug","text":"A blue mug","order_id":5512,"email":"ann@example.com"}`)
	in.AwaitIndex()
	admin, event := in.Admin(), "/events/"+in.RecordID("mug")
	const back = `href="/?period=7d&amp;q=mug" data-to-feed`
	admin.Page("/?q=mug&period=7d")
	body := admin.Page(event, back).Body
	for _, related := range []string{"/stories/", "/customers/"} {
		admin.Page(regexp.MustCompile(related+`[\w-]+`).FindString(body), back)
	}
	admin.Submit(event+"/erase").Expect(http.StatusOK, back)
	admin.Get(event, "Sec-Fetch-Site", "cross-site").Expect(http.StatusOK, `href="/" data-to-feed`)

	admin.Page("/?to=2020-01-01", "not running then").Without("Never in this period", "No request was refused")
	admin.Page("/?from=2999-01-01", "still to come").Without("Never in this period", "not running then")
	admin.Page("/?q=nothing&from=2020-01-01", "Never in this period", "knows nothing of the time before")
}

func TestAnEventsPageSaysWhenFurtherBodiesWereNotKept(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	for i := range 6 {
		in.Post(fmt.Sprintf(`{"event_id":"a","data":{"total":"4%d.50","currency":"USD"}}`, i))
		if page := admin.Page("/events/" + in.RecordID("a")); page.Has("further bodies were not kept") != (i > 3) {
			t.Errorf("after %d differing bodies: %s", i, page.Body)
		}
	}
	admin.Page("/events/"+in.RecordID("a"), "$40.50", "$43.50", "2 more deliveries differed").Without("$44.50")
}

func TestEachSourceAndDestinationHasItsOwnChart(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	forwardDefault(in, forwardtest.New(t).URL)
	in.Post(numberedBatch(3))
	for range 2 {
		in.Send("/webhook/shop", `{"event_id":"mug"}`).Expect(http.StatusOK)
	}
	admin := in.Admin()
	admin.Page("/sources", "24 h: 3 events", "24 h: 1 event")
	admin.Page("/sources/"+shop, ": 1 event, 1 duplicate").Without(": 4 events")
	admin.Await("/destinations", "24 h: 3 forwards")
}
