package hooks

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"
	"go.uber.org/goleak"

	"onceover/hooks/access/token"
	"onceover/hooks/cli/listen"
	"onceover/hooks/platform/sqlite"
	"onceover/tests/harness"
)

func TestAStoppedInboxAndListenerLeaveNoGoroutine(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// With no admin, PocketBase makes the set-up link in a goroutine that a stop does not wait for.
	t.Setenv("ONCEOVER_ADMIN_EMAIL", harness.AdminEmail)
	t.Setenv("ONCEOVER_ADMIN_PASSWORD", harness.AdminPassword)
	config, err := LoadConfig()
	must(err)
	app := core.NewBaseApp(core.BaseAppConfig{DataDir: t.TempDir(), DBConnect: sqlite.Connect})
	must(app.Bootstrap())
	in, serving, stopped := &inbox{app: app, host: &host{config: config}}, make(chan error, 1), make(chan error)
	app.OnServe().BindFunc(func(e *core.ServeEvent) error {
		err := in.serve(e, &cobra.Command{})
		serving <- err
		return err
	})
	go func() { stopped <- apis.Serve(app, apis.ServeConfig{HttpAddr: "127.0.0.1:0"}) }()
	must(<-serving)
	harness.Must(t, harness.Do(nil, http.MethodPost, in.address+"/webhook", `{"event_id":"a"}`)).Expect(http.StatusOK)

	var posted atomic.Bool
	laptop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posted.Store(true) }))
	t.Cleanup(laptop.Close)
	text, err := token.Issue(t.Context(), in.store, token.Spec{Name: "laptop", Scope: token.Read})
	must(err)
	command := listen.Command()
	command.SetArgs([]string{in.address, "--source", "default", "--since", "1h", "--to", laptop.URL,
		"--token", text, "--state", filepath.Join(t.TempDir(), "cursor")})
	command.SetIn(strings.NewReader(""))
	command.SetOut(io.Discard)
	ctx, interrupt := context.WithCancel(t.Context())
	listened := make(chan error)
	go func() { listened <- command.ExecuteContext(ctx) }()
	harness.Eventually(t, "the listener posts the event", posted.Load)
	interrupt()
	must(<-listened)

	must(app.OnTerminate().Trigger(&core.TerminateEvent{App: app}, func(*core.TerminateEvent) error { return app.ClearBootstrap() }))
	must(<-stopped)
}
