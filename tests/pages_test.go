package tests

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"onceover/tests/harness"
)

// found returns the first group of the pattern's first match in a page.
func found(t *testing.T, reply harness.Reply, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(reply.Body)
	if match == nil {
		t.Fatalf("nothing matches %s in: %s", pattern, reply.Body)
	}
	return html.UnescapeString(match[1])
}

func awaitIndex(in *harness.Inbox) { in.AwaitIndex() }

func numberedBatch(n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"event_id":"n%d","text":"parcel %[1]d shipped"}`, i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestTheFeedIsPagedWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(numberedBatch(120))
	awaitIndex(in)
	admin := in.Admin()
	for _, path := range []string{"/", "/?q=PARCEL&source=Default&period=24h&state=skipped"} {
		var seen []string
		for {
			page := admin.Page(path)
			for _, match := range regexp.MustCompile(`<bdi>parcel (\d+) shipped`).FindAllStringSubmatch(page.Body, -1) {
				seen = append(seen, match[1])
			}
			if !page.Has("Older events") {
				break
			}
			path = found(t, page, `rel="next" href="([^"]+)"`)
		}
		if len(seen) != 120 || seen[0] != "119" || seen[119] != "0" || len(slices.Compact(seen)) != 120 {
			t.Errorf("got %v", seen)
		}
	}
}

func TestFiltersNarrowTheFeedOrSayWhatIsWrong(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"other","preset":"generic"}`)
	in.Post(`[{"event_id":"a","text":"single"},{"event_id":"b","text":"twofold"},{"event_id":"b","text":"twofold"}]`)
	in.Send("/webhook/other", `{"event_id":"a","text":"elsewhere"}`).Exactly(answerNew)
	admin := in.Admin()
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }

	admin.Page("/?repeated=1", "twofold", "Received 2 times").Without("single", "elsewhere")
	admin.Page("/?source=other", "elsewhere").Without("single", "twofold")
	admin.Page("/?state=failed", "Nothing found")
	admin.Page("/?from="+day(-1)+"&to="+day(1), "single")
	admin.Page("/?period=dates&to="+day(-2), "Nothing found", "not running then")
	for query, cause := range map[string]string{"source=nobody": "nobody", "state=lost": "pending", "period=week": "7d",
		"from=31.3.2026": "year-month-day", "from=" + day(1) + "&to=" + day(-1): "swap"} {
		admin.Get("/?"+query).Expect(http.StatusBadRequest, cause)
	}
	for _, text := range []string{`%22`, `a+AND+(`, `NEAR(`, `*`, `%00`, `%ff`, `'+OR+1=1--`, strings.Repeat("x+", 5000)} {
		admin.Page("/?q=" + text)
	}
}

func TestSearchFindsWhatAColleagueWouldType(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`[{"event_id":"a","text":"the one","order_id":1234,"ref":"A-77","phone":"(555) 555-0123","code":"B88"},{"event_id":"b","text":"another","total":"12.34"}]`)
	awaitIndex(in)
	admin := in.Admin()
	for _, typed := range []string{"order no. 1234", "Order number #1234", "1234", "A77", "a-77", "5555550123", "B-88"} {
		admin.Page("/?q="+url.QueryEscape(typed), "the one").Without("another")
	}
	admin.Page("/?q=invoice+1234", "Nothing found", `href="/?others=1&amp;q=invoice+1234">1 other event`)
	admin.Get("/events/"+in.RecordID("a"), "Referer", in.URL()+"/?q=1234").Expect(http.StatusOK, `class="back" href="/?q=1234"`)
}

func TestMarkupInAPayloadStaysText(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const markup = `<img src=x onerror=alert(1)>`
	body := fmt.Sprintf(`{"event_id":%q,"type":%[1]q,"text":%[1]q,%[1]q:{"x":%[1]q}`, markup)
	in.Post(body + `}`)
	in.Post(body + `,"more":"` + markup + `"}`)
	in.Send("/webhook/"+strings.ReplaceAll(markup, " ", "%20"), `{}`).Expect(http.StatusNotFound)
	admin, event := in.Admin(), "/events/"+in.RecordID(markup)
	admin.Await("/sources", "onerror")
	for _, path := range []string{"/", "/?q=%3Cimg+src%3Dx+onerror%3Dalert(1)%3E", event, event + "/erase", "/replay", "/sources"} {
		page := admin.Page(path, markup)
		if strings.Contains(page.Body, "<img src=x") || !strings.Contains(page.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s is not safe: %s", path, page.Body)
		}
	}
	download := admin.Get(event + "/body")
	download.Exactly(body + `}`)
	if download.Header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(download.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the body is not a download: %v", download.Header)
	}
	admin.Get(event + "/body?delivery=2").Exactly(body + `,"more":"` + markup + `"}`)
}

func TestAPayloadsSecretsAreKeptFromViewers(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const body = `{"event_id":"a","order":7,"client_secret":"s3cr3t-%d","link":"https://shop.example/o?key=s3cr3t"}`
	in.Post(fmt.Sprintf(body, 1))
	in.Post(fmt.Sprintf(body, 2))
	in.Post(`{"event_id":"plain"}`)
	awaitIndex(in)
	viewer, event := inviteViewer(t, in), "/events/"+in.RecordID("a")

	viewer.Page(event, "client_secret", "An admin can download").Without("s3cr3t")
	viewer.Page("/").Without("s3cr3t")
	viewer.Page("/events.csv").Without("s3cr3t")
	viewer.Page("/?q=s3cr3t", "Nothing found")
	viewer.Get(event+"/body").Expect(http.StatusForbidden, "secret").Without("s3cr3t")
	viewer.Get("/events/" + in.RecordID("plain") + "/body").Exactly(`{"event_id":"plain"}`)
	in.Admin().Get(event + "/body").Exactly(fmt.Sprintf(body, 1))
}

func TestTheExportHoldsEveryMatchAsText(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(numberedBatch(2100))
	in.Post(`{"event_id":12345678901234567890,"type":"@type","text":"=1+1, \"café\""}`)
	awaitIndex(in)
	admin := in.Admin()
	export := func(query string) [][]string {
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(admin.Page("/events.csv"+query).Body, "\ufeff"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		return rows[1:]
	}
	if rows := export("?q=parcel"); len(rows) != 2100 || rows[0][0] != "n2099" || rows[2099][0] != "n0" {
		t.Errorf("got %d rows", len(rows))
	}
	if got, want := export("?q=cafe")[0][:4], []string{"'12345678901234567890", "default", "'@type", `'=1+1, "café"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReplayShowsEachAnswerAndTheOutcome(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_WEBHOOK_TOKEN=tok-5ecret")
	admin := in.Admin()
	example := found(t, admin.Page("/replay"), `<textarea[^>]*>([^<]+)<`)
	admin.Submit("/replay", "payload", example, "times", "2", "gap", "0,01").
		Expect(http.StatusOK, answerNew, answerDuplicate, "sent 2 times, stored once.").Without("tok-5ecret")
	id := in.Text(`SELECT id FROM events`)
	admin.Submit("/replay", "event", id, "times", " 30 ", "gap", "").Expect(http.StatusOK, "known already", "received 32 times in all")
	admin.Page("/events/"+id, "Received 32 times, recorded once.", "An admin sent it again on purpose.", "Replay by "+harness.AdminEmail, "11 more deliveries")
	in.ExpectInt(31, `SELECT replay_count FROM events`)

	admin.Submit("/replay", "payload", `{"id":1}`, "times", "1").Expect(http.StatusOK, "400 Bad Request", "event_id", "nothing stored")
	admin.Submit("/replay", "payload", strings.Replace(example, "cart", "basket", 1), "times", "1").Expect(http.StatusOK, answerDuplicate)
	admin.Page("/").Without("was refused", "may be hidden")
	admin.Submit("/replay", "payload", strings.Repeat("x", 1<<20)).Expect(http.StatusRequestEntityTooLarge, "1 MiB")
	admin.Submit("/replay", "payload", "kept", "times", "51").Expect(http.StatusBadRequest, "1 to 50", ">kept<")
	admin.Submit("/replay", "payload", example, "gap", "NaN").Expect(http.StatusBadRequest, "seconds")
	admin.Submit("/replay", "payload", example, "times", "50", "gap", "60").Expect(http.StatusBadRequest, "shorten")
	in.ExpectConsistent()
}

func TestADoubleClickActsOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	once := found(t, admin.Page("/replay"), `name="once" value="(\w+)"`)
	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() {
			admin.Submit("/replay", "once", once, "payload", `{"event_id":"a"}`, "times", "3").Expect(http.StatusOK, "sent 3 times, stored once.")
		})
	}
	clicks.Wait()
	in.ExpectInt(2, `SELECT duplicate_count FROM events`)
}

func TestMissingThingsGetAHelpfulPage(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	for _, path := range []string{"/nowhere", "/events/0123", "/events/0123/body", "/sources/none", "/destinations/none", "/replay?event=none"} {
		admin.Get(path).Expect(http.StatusNotFound, "There is nothing here", "Sign out")
	}
	in.Guest().Get("/api/nowhere").Expect(http.StatusNotFound, `"status":404`)
}
