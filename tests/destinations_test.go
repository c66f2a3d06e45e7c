package tests

import (
	"net/http"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func TestADestinationIsRunFromItsPages(t *testing.T) {
	t.Parallel()
	in, receiver := harness.Start(t, forwardtest.Allow), forwardtest.New(t)
	admin := in.Admin()
	admin.Page("/destinations/new", "leaves out open ones", "default (no secret)")
	admin.Submit("/destinations", "url", "app.example.com").Expect(http.StatusBadRequest, "must start with https://")
	admin.Submit("/destinations", "name", "Billing", "url", receiver.URL+"/hush", "secret", forwardtest.Secret).
		Expect(http.StatusOK, "Nothing sent yet").Without(forwardtest.Secret, "hush")
	id := in.Text(`SELECT id FROM destinations`)
	page := "/destinations/" + id
	in.Post(`{"event_id":"stranger"}`)
	in.AwaitRouting()
	admin.Page("/events/"+in.RecordID("stranger"), "Not forwarded", "open")

	admin.Page(page+"/edit").Without(forwardtest.Secret, "hush")
	admin.Submit(page, "name", "Billing", "source", in.Text(`SELECT id FROM sources`)).Expect(http.StatusOK, "Every event from default")
	receiver.Answer(forwardtest.Status(http.StatusTeapot, "<b>no</b>"))
	admin.Submit(page+"/test").Expect(http.StatusOK, "The test failed.", "418", "&lt;b&gt;no")
	receiver.Answer(forwardtest.Status(http.StatusOK, ""))
	admin.Submit(page+"/test").Expect(http.StatusOK, "The test got through.")

	admin.Submit(page+"/pause").Expect(http.StatusOK, "Paused")
	in.Post(`{"event_id":"a","text":"an order"}`)
	event := "/events/" + in.RecordID("a")
	admin.Await(page, "an order").Expect(http.StatusOK, "Waiting until the destination is resumed")
	admin.Submit(page + "/resume").Expect(http.StatusOK)
	admin.Await(event, "Delivered").Expect(http.StatusOK, "Billing", receiver.Requests()[2].ID)

	admin.Page(event+"/resend", "under a new id")
	admin.Submit(event+"/resend", "destination", id).Expect(http.StatusOK)
	in.AwaitInt(2, `SELECT delivered FROM outboxes`)
	if requests := receiver.Requests(); len(requests) != 4 || requests[3].ID == requests[2].ID {
		t.Errorf("got %+v", requests)
	}

	// Three days of tries are scripted as their outcome.
	upkeepExec(t, in, `UPDATE forwards SET state = 'failed', failures = 20 WHERE again = 0`)
	admin.Page(page, "Resend now")
	admin.Submit(page+"/retry").Expect(http.StatusOK, "Resending 1 forward")
	in.AwaitInt(2, `SELECT delivered FROM outboxes`)
	if requests := receiver.Requests(); len(requests) != 5 || requests[4].ID != requests[2].ID {
		t.Errorf("got %+v", requests)
	}

	admin.Page(page+"/delete", "Delete Billing?")
	admin.Submit(page+"/delete").Expect(http.StatusOK, "No destinations yet")
}

func TestAMadeSecretIsShownOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	secret := found(t, admin.Submit("/destinations", "url", "http://127.0.0.1:1/hook"), `<code>(whsec_[^<]+)`)
	in.ExpectInt(1, `SELECT count(*) FROM destinations WHERE secret = ?`, secret)
	page := "/destinations/" + in.Text(`SELECT id FROM destinations`)
	admin.Submit(page+"/test").Expect(http.StatusOK, "ONCEOVER_FORWARD_ALLOW").Without(secret)
}
