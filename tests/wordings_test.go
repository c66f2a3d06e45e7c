package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/browser"
	"onceover/tests/harness"
)

const wordedCount = `SELECT count(*) FROM events WHERE summary_by = 'wording' AND summary_state = 'done'`

func booking(n int) string {
	return fmt.Sprintf(`{"event_id":"b%d","type":"booking.confirmed","booking":{"code":"BK-%d","total_cents":%d50,"currency":"EUR"},"guest":{"name":"Guest %d","password":"hush-hush"}}`, n, n, n, n)
}

func TestFiftyCallsWordFiveThousandEventsAndStillReachADispute(t *testing.T) {
	t.Parallel()
	model := summarytest.New()
	t.Cleanup(model.Close)
	// The day's budget is the default. Only the pace is lifted.
	in := harness.Start(t, "ONCEOVER_MODEL="+summarytest.Model, "OPENAI_BASE_URL="+model.URL, "ONCEOVER_MODEL_RPM=0")
	for batch := range 10 {
		var items []string
		for n := batch * 500; n < (batch+1)*500; n++ {
			items = append(items, fmt.Sprintf(`{"event_id":"e%d","type":"kind_%c.happened","parcel":{"code":"P-%d"}}`, n, 'a'+n%20, n))
		}
		in.Post("[" + strings.Join(items, ",") + "]")
	}
	in.AwaitInt(20, `SELECT count(*) FROM wordings WHERE state = 'proposed'`)
	in.ExpectInt(0, wordedCount)
	in.Post(`{"event_id":"last","type":"charge.dispute.created","amount":"1500.00","currency":"EUR"}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'last' AND summary_by = ?`, summarytest.Model)

	admin := in.Admin()
	admin.Page("/summaries", "Proposed by "+summarytest.Model, "With this wording", "Wordings", "Problems")
	for id := range strings.SplitSeq(in.Text(`SELECT group_concat(id) FROM wordings`), ",") {
		admin.Submit("/wordings/"+id+"/approve").Expect(http.StatusOK, "The wording is active")
	}
	in.AwaitInt(5000, wordedCount+` AND summary LIKE 'Kind _ happened: %'`)
	in.ExpectInt(0, `SELECT pending FROM source_totals`)
	if calls := model.Calls(""); calls > 50 || model.Calls(`"paths"`) != 20 {
		t.Errorf("%d calls, %d of them for wordings", calls, model.Calls(`"paths"`))
	}
	in.ExpectConsistent()
}

func TestAWordingWordsNewAndStoredEventsAndSparesCorrections(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post("[" + booking(1) + "," + booking(2) + `,{"event_id":"bare","type":"booking.confirmed"},{"event_id":"other","type":"booking.moved","booking":{"code":"BK-9"}}]`)
	admin, source := in.Admin(), in.Text(`SELECT id FROM sources`)
	general := in.Text(`SELECT summary FROM events WHERE event_id = 'b1'`)
	admin.Page("/summaries", "booking.confirmed", "3 events")
	admin.Page("/wordings/new?source=default&type=booking.confirmed", "booking.code")
	admin.Submit("/events/"+in.RecordID("b2")+"/summary", "summary", "Moved by phone").Expect(http.StatusOK, "Corrected by an admin")

	save := func(template string) harness.Reply {
		return admin.Submit("/wordings", "source", source, "type", " Booking.Confirmed ", "template", template, "stored", "on")
	}
	save("Booking {booking.code").Expect(http.StatusBadRequest, "is not closed", "Booking {booking.code")
	save("Booking {guest.password}").Expect(http.StatusBadRequest, "holds a secret").Without("hush-hush")
	save("Reservation {booking.code} for {guest.name}: {booking.total_cents:minor}").Expect(http.StatusOK, "The wording is active")
	in.Post(booking(3))
	in.ExpectInt(1, wordedCount+` AND summary = 'Reservation BK-3 for Guest 3: €3.50'`)
	in.AwaitInt(2, wordedCount)
	in.AwaitIndex()
	admin.Page("/?q=reservation", "Reservation BK-1", "Reservation BK-3")
	admin.Page("/?state=corrected", "Moved by phone").Without("Reservation BK-1")

	admin.Submit("/events/"+in.RecordID("b2")+"/summary/undo").Expect(http.StatusOK, "Reservation BK-2")
	admin.Submit("/wordings/"+in.Text(`SELECT id FROM wordings`)+"/reject").Expect(http.StatusOK, "turned off")
	in.AwaitInt(0, wordedCount)
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary = ?`, general)
	in.ExpectConsistent()
}

func TestAWordingOverridesAPresetsLineOnAnEdgeWithNoCall(t *testing.T) {
	t.Parallel()
	env := "ONCEOVER_NATS_URL=" + relaytest.Start(t).URL()
	in, model := summaryInbox(t, env)
	github := in.Create("sources", `{"slug":"gh","preset":"github","secret":"a secret"}`)
	in.Create("wordings", `{"source":"`+github+`","type":"ping","template":"GitHub says: {zen}"}`)
	edge := relayStartEdge(t, env)
	const ping = `{"zen":"Keep it simple."}`
	harness.Eventually(t, "the edge knows the source", func() bool {
		return edge.do(http.MethodPost, "/webhook/gh", ping, relayGitHubHeaders("a secret", "g1", ping)...).Body == relayQueued
	})
	in.AwaitInt(1, wordedCount+` AND summary = 'GitHub says: Keep it simple.'`)
	in.Stop()
	summaryExpectCalls(t, model, 0)
}

func TestACorrectionIsReplacedOnlyAfterAWarningAndCanBeUndone(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	in.Post(`{"event_id":"a","text":"basket left"}`)
	in.AwaitInt(1, summaryDoneCount)
	admin, page := in.Admin(), "/events/"+in.RecordID("a")
	admin.Submit(page+"/summary", "summary", " \r\n").Expect(http.StatusBadRequest, "from 1 to 300")
	admin.Submit(page+"/summary", "summary", "First try")
	admin.Submit(page+"/summary", "summary", "A <b>basket</b>\r\nwas left").Expect(http.StatusOK, "A &lt;b&gt;basket&lt;/b&gt; was left", "Written by an admin")
	admin.Submit(page+"/summarise").Expect(http.StatusOK, "Replace an admin’s correction?")
	in.ExpectInt(1, summaryDoneCount+` AND summary_by = 'admin'`)

	model.Always(summarytest.Text("Basket 77 was left"))
	admin.Submit(page + "/summarise?replace=correction")
	admin.Await(page, "gave no usable line").Expect(http.StatusOK, "basket&lt;/b&gt; was left").Without("is asked again")
	admin.Page("/", "was left").Without("Summary failed", "Basket 77")
	admin.Page("/summaries", "Basket 77 was left", "77 is not in the event")
	admin.Submit(page+"/summary/undo").Expect(http.StatusOK, "Model: basket left", "Written by the model")
	in.ExpectConsistent()
}

func TestAnAdminWritesAWordingByClickingFields(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post("[" + booking(1) + "," + booking(2) + "]")
	tab := browser.Open(t, "UTC", browser.Phone)
	signInWith(tab, in)
	tab.Go(in.URL() + "/summaries").Audit()
	tab.Go(in.URL() + "/events/" + in.RecordID("b1")).Follow("Word this type").SeesNo("hush-hush")
	tab.Type("template", "Booking").Click("booking.code").Click("booking.total_cents").Await("Booking BK-2 €2.50").Audit()
	tab.Follow("Save and use it").Sees("The wording is active")
	in.AwaitInt(2, wordedCount)
	tab.Go(in.URL() + "/settings").Audit()
}
