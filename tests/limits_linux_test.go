package tests

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"sync/atomic"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

func TestALargeEventFitsASmallHostWhateverHangs(t *testing.T) {
	harness.SkipWithRaceDetector(t)
	t.Parallel()
	const hanging = 25
	model := summarytest.New()
	t.Cleanup(model.Close)
	model.Always(summarytest.Hang())
	var waiting atomic.Int64
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	deaf := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { waiting.Add(1); <-t.Context().Done() })}
	go deaf.Serve(listener) //nolint:errcheck // ends with Close
	t.Cleanup(func() { deaf.Close() })

	in := harness.Start(t, model.Env(forwardtest.Allow, "ONCEOVER_FORWARD_TIMEOUT=1h")...)
	for range hanging {
		forwardDefault(in, "http://"+listener.Addr().String())
	}
	working := forwardtest.New(t)
	forwardDefault(in, working.URL)
	expectSmall := func(after string) {
		t.Helper()
		peak, err := harness.PeakMemory(in.PID())
		t.Logf("%s: %d MB", after, peak/1e6)
		if err != nil || peak > 256e6 {
			t.Fatalf("%s, memory had peaked at %d MB: %v", after, peak/1e6, err)
		}
	}
	noise := make([]byte, 15e6) // which does not compress
	_, _ = rand.Read(noise)
	rest := `"file":"` + base64.StdEncoding.EncodeToString(noise) + `"}`
	for n := range 4 {
		harness.Eventually(t, "the delivery is accepted", func() bool {
			return in.PostParts(fmt.Sprintf(`{"event_id":"large","n":%d,`, n), rest).Status == http.StatusOK
		})
	}
	harness.Eventually(t, "every destination has its request", func() bool { return waiting.Load() == hanging && working.IDs() == 1 })
	in.AwaitIndex()
	expectSmall("with every destination hanging")

	in.Kill()
	in.Resume()
	admin, page := in.Admin(), "/events/"+in.RecordID("large")
	for range 3 {
		admin.Page(page, "Received 4 times")
		admin.Page(page+"/body?delivery=3", `"n":2`)
	}
	harness.Eventually(t, "every destination has its request again", func() bool { return waiting.Load() == 2*hanging })
	expectSmall("after a restart and the event's page")
}

func TestIdleConnectionsCannotUseUpTheDescriptors(t *testing.T) {
	t.Parallel()
	command := harness.Command(nil, "serve", "--http", "127.0.0.1:0", "--dir", t.TempDir())
	limited := exec.Command("sh", append([]string{"-c", `ulimit -n 128 && exec "$@"`, "sh"}, command.Args...)...)
	limited.Env = command.Env
	process := harness.Launch(t, limited)
	for n := range 300 {
		// Each client keeps its connection for as long as the server lets it.
		client := &http.Client{Transport: &http.Transport{}}
		t.Cleanup(client.CloseIdleConnections)
		harness.Must(t, harness.Do(client, http.MethodPost, "http://"+process.Addr+"/webhook", fmt.Sprintf(`{"event_id":%d}`, n))).Exactly(answerNew)
	}
	harness.Must(t, harness.Reply{Body: process.Output()}).Without("too many open files")
}
