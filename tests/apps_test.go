package tests

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

// scriptApp is one of several sites behind a self-signed certificate. It does its work, and then redirects.
func scriptApp(t *testing.T) (url, ca string, rows *atomic.Int64) {
	rows = new(atomic.Int64)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "shop.test" || r.Method != http.MethodPost {
			http.NotFound(w, r)
			return
		}
		rows.Add(1)
		http.Redirect(w, r, "/echo?once=1", http.StatusFound)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL + "/exec", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), rows
}

func TestThePageSaysWhatAnAppNeedsAndOffersIt(t *testing.T) {
	t.Parallel()
	url, ca, rows := scriptApp(t)
	in := harness.Start(t, forwardtest.Allow)
	id := forwardDefault(in, url)
	admin, page := in.Admin(), "/destinations/"+id
	admin.Submit(page+"/test").Expect(http.StatusOK, "is not trusted", "Certificate to trust")

	in.API(http.MethodPatch, destinationsAPI+"/"+id, fmt.Sprintf(`{"ca":%q,"headers":{"host":"shop.test"}}`, ca)).Expect(http.StatusOK)
	admin.Submit(page+"/test").Expect(http.StatusOK, "Count 302 as delivered")
	admin.Submit(page+"/accept-redirect").Expect(http.StatusOK, "302 now counts as delivered", "2xx, 302").Without("Count 302")
	in.Post(`{"event_id":"row1","text":"lamp sold"}`)
	in.AwaitInt(1, `SELECT count(*) FROM forwards WHERE state = 'delivered' AND tries = 1`)
	if rows.Load() != 2 {
		t.Fatalf("a test and an event made %d rows", rows.Load())
	}
	admin.Page(page+"/edit", `value="302"`, "BEGIN CERTIFICATE")
}

func TestSendAndListenReachAnAppAsADestinationDoes(t *testing.T) {
	t.Parallel()
	url, ca, rows := scriptApp(t)
	file := filepath.Join(t.TempDir(), "app.pem")
	noError(t, os.WriteFile(file, []byte(ca), 0o600))
	flags := []string{"--to", url}
	for _, step := range []struct {
		more []string
		want string
	}{
		{nil, "name its PEM file in --ca"},
		{[]string{"--ca", file}, "answered 404"},
		{[]string{"-H", "Host: shop.test"}, "add --accept-statuses 302"},
		{[]string{"--accept-statuses", "302"}, "302"},
	} {
		flags = append(flags, step.more...)
		out, err := harness.Command(nil, append([]string{"send", "stripe"}, flags...)...).CombinedOutput()
		if !strings.Contains(string(out), step.want) || (err == nil) != (step.want == "302") {
			t.Fatalf("send %v: %v, want %q in\n%s", flags, err, step.want, out)
		}
	}

	in := harness.Start(t)
	flags = append(flags, in.URL(), "--source", "default", "--state", filepath.Join(t.TempDir(), "state"))
	listener, _ := harness.Listen(t, []string{"ONCEOVER_TOKEN=" + in.NewToken("laptop", "read", "--bodies")}, flags...)
	in.Post(`{"event_id":"row1","text":"lamp sold"}`)
	listener.Await("302  ")
	if rows.Load() != 3 {
		t.Fatalf("two sends and one event made %d rows", rows.Load())
	}
}
