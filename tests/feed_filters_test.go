package tests

import (
	"fmt"
	"net/http"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func TestTheFeedFiltersByTypeAndByFailedForwards(t *testing.T) {
	t.Parallel()
	const typeControl, forwardControl, badge = `name="type"`, `name="forward"`, "Forward failing"
	receiver := forwardtest.New(t)
	receiver.Answer(forwardtest.Status(http.StatusInternalServerError, ""))
	in := harness.Start(t, forwardtest.Allow)
	admin, viewer := in.Admin(), inviteViewer(t, in)
	admin.Page("/").Without(typeControl, forwardControl)

	id := in.Create("destinations", fmt.Sprintf(`{"name":"Billing","url":%q,"secret":%q,"source":%q,"types":["invoice.paid"]}`,
		receiver.URL, forwardtest.Secret, in.Text(`SELECT id FROM sources`)))
	in.Post(`{"event_id":"evt-paid","type":"invoice.paid","name":"Ann"}`)
	in.Post(`{"event_id":"evt-sent","type":"Invoice.Sent","name":"Ann"}`)
	in.Post(`{"event_id":"evt-order","type":"order.made","name":"Ann"}`)
	paid, sent, order := in.RecordID("evt-paid"), in.RecordID("evt-sent"), in.RecordID("evt-order")
	admin.Await("/", badge).Expect(http.StatusOK, typeControl, forwardControl)
	in.AwaitIndex()

	filters := func() {
		for _, path := range []string{"/", "/events.csv"} {
			viewer.Page(path+"?type=INVOICE.*", paid, sent).Without(order, badge, forwardControl)
			viewer.Page(path+"?type=invoice.sent&q=ann", sent).Without(paid, order)
			admin.Page(path+"?forward=failed&type=invoice.*&q=ann&period=24h", paid).Without(sent, order)
			viewer.Get(path+"?forward=failed").Expect(http.StatusBadRequest, "an admin")
			admin.Get(path + "?forward=lost").Expect(http.StatusBadRequest)
			admin.Get(path + "?type=*.paid").Expect(http.StatusBadRequest)
		}
	}
	filters()
	in.AwaitInt(3, `SELECT count(*) FROM event_types`)
	filters()
	admin.Page("/?forward=failed&type=invoice.*", "/events.csv?forward=failed&amp;type=invoice.%2A")

	admin.Submit("/destinations/" + id + "/delete").Expect(http.StatusOK)
	admin.Page("/?forward=failed", "Nothing found").Without(badge)
}
