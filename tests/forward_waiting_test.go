package tests

import (
	"fmt"
	"net/http"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func TestADestinationIsNotWorkingWhileNothingCanBeRoutedToIt(t *testing.T) {
	t.Parallel()
	in, receiver := harness.Start(t, forwardtest.Allow, "ONCEOVER_METRICS_TOKEN=deliver-scrape"), forwardtest.New(t)
	id := forwardDefault(in, receiver.URL)
	admin, page := in.Admin(), "/destinations/"+id
	in.Post(`{"event_id":"first"}`)
	in.AwaitInt(1, `SELECT delivered FROM outboxes`)
	admin.Page(page, "Working")

	upkeepExec(t, in, `CREATE TRIGGER broken BEFORE INSERT ON forwards BEGIN SELECT RAISE(ABORT, 'no more forwards'); END`)
	for n := range 3 {
		in.Post(fmt.Sprintf(`{"event_id":%d}`, n))
	}
	admin.Page("/destinations", "3 waiting")
	metricsGet(t, in, "/metrics", "Authorization", "Bearer deliver-scrape").
		Expect(http.StatusOK, `onceover_forwards_pending{destination="`+id+`",name="",slug="127-0-0-1"} 3`)
	admin.Await(page, "Stalled").Expect(http.StatusOK, "no more forwards").Without("Working")

	upkeepExec(t, in, `DROP TRIGGER broken`)
	in.AwaitInt(4, `SELECT delivered FROM outboxes`)
	admin.Await("/destinations", "Working").Expect(http.StatusOK, "0 waiting")
}
