package tests

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"

	"onceover/tests/harness"
)

func TestRunningOutOfMemoryIsRedEverywhereAndOneBadRequestIsNot(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	in := harness.Start(t, channel.env)
	admin := in.Admin()
	in.Post(`{"event_id":"before"}`)
	noError(t, unix.Prlimit(in.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: 800 << 20, Max: unix.RLIM_INFINITY}, nil))
	const greedy = ` BEGIN SELECT length(randomblob(990000000)); END`

	upkeepExec(t, in, `CREATE TRIGGER greedy BEFORE INSERT ON events WHEN new.event_id = 'bad'`+greedy)
	for range 3 {
		in.Send("/webhook", `{"event_id":"bad"}`).Expect(http.StatusServiceUnavailable)
		metricsGet(t, in, "/healthz").Expect(http.StatusOK)
	}

	upkeepExec(t, in, `DROP TRIGGER greedy; CREATE TRIGGER greedy BEFORE INSERT ON events`+greedy)
	in.Send("/webhook", `{"event_id":"good"}`).Expect(http.StatusServiceUnavailable)
	metricsGet(t, in, "/healthz").Expect(http.StatusServiceUnavailable, "run out of memory")
	admin.Page("/status", "Senders are getting 503", "run out of memory").Without("Events are being stored")
	channel.await("run out of memory")

	upkeepExec(t, in, `DROP TRIGGER greedy`)
	faultAwaitHealth(t, in, http.StatusOK) // with no sender's help
	in.AwaitInt(1, `SELECT count(*) FROM uptime WHERE ended_by = 'storage' AND fault = 'out of memory'`)
	in.Post(`{"event_id":"good"}`).Exactly(answerNew)
	in.ExpectInt(2, `SELECT count(*) FROM events`)
	in.ExpectConsistent()
}
