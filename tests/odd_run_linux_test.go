package tests

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/preset/presettest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
	"onceover/tests/suite"
)

// tangledBatch is failed payments that each have their own order, and all share the same further payments.
func tangledBatch(events int) presettest.OddBody {
	return presettest.OddBody{Name: "full of references", ContentType: "application/json", Body: func() string {
		var shared, items []string
		for i := range 58 {
			shared = append(shared, fmt.Sprintf(`"p%d":{"payment_id":"pay_%[1]d"}`, i))
		}
		for i := range events {
			items = append(items, fmt.Sprintf(`{"event_id":"e%d","type":"payment.failed","order_id":"%d",%s}`, i, 5000+i, strings.Join(shared, ",")))
		}
		return "[" + strings.Join(items, ",") + "]"
	}}
}

// A soak has ten times as many bodies, each up to the largest size.
func TestASeededRunOfOddEventsLeavesEveryJobMovingOnASmallHost(t *testing.T) {
	t.Parallel()
	model, app := summarytest.New(), forwardtest.New(t)
	t.Cleanup(model.Close)
	model.Always(summarytest.Text("A payment failed"))
	in := harness.Start(t, model.Env(harness.SmallHost, forwardtest.Allow, "ONCEOVER_METRICS_TOKEN=m")...)
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"when":".payload.total > 100"}`, app.URL, forwardtest.Secret))
	in.Create("expectations", `{"types":["payment.failed"],"then_types":["payment.succeeded"],"within_minutes":5}`)

	random := rand.New(rand.NewPCG(suite.Seed(), 3))
	for i := range harness.Soak(3, 30) {
		kinds := presettest.OddBodies(1<<19 + random.IntN(harness.Soak(2<<20, 24<<20)))
		odd := kinds[random.IntN(len(kinds))]
		if i%10 == 0 {
			odd = tangledBatch(harness.Soak(30, 300))
		}
		t.Log(odd.Name)
		slug := fmt.Sprint("odd-", i) // the bodies share their ids
		in.Create("sources", `{"slug":"`+slug+`","preset":"generic","secret":"an odd sender's token"}`)
		postOdd(t, in.URL()+"/webhook/"+slug+"?token=an+odd+sender's+token", odd, 1)
	}
	in.Create("sources", `{"slug":"last","preset":"generic","secret":"an odd sender's token"}`)
	in.Send("/webhook/last?token=an+odd+sender's+token", `{"event_id":"last","type":"payment.failed","order":"77001","total":101}`).Expect(http.StatusOK)

	const last = ` JOIN events USING (seq) WHERE event_id = 'last'`
	in.AwaitIndex()
	in.AwaitInt(2, `SELECT count(*) FROM attention`+last+` AND check_at != 1`)
	in.AwaitInt(1, `SELECT count(*) FROM forwards`+last+` AND state = 'delivered'`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'last' AND summary = 'A payment failed'`)
	in.AwaitInt(0, `SELECT count(*) FROM forwards WHERE state = 'pending'`)
	in.ExpectInt(0, `SELECT count(*) FROM dead_letters`)
	for line := range strings.Lines(metricsGet(t, in, "/metrics", "Authorization", "Bearer m").Expect(http.StatusOK, "job_errors_total").Body) {
		if strings.HasPrefix(line, "onceover_job_errors_total") && !strings.HasSuffix(line, " 0\n") {
			t.Error(line)
		}
	}
	peak, _ := harness.PeakMemory(in.PID())
	t.Logf("%d events; memory peaked at %d MB", in.Int(`SELECT count(*) FROM events`), peak/1e6)
}
