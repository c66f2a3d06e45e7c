package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/variable"
)

// AppFlags say how to reach the app, as a destination's fields do.
type AppFlags struct {
	to, ca, statuses string
	headers          []string
	timeout          time.Duration
}

// AddAppFlags adds --to and its companions to a command.
func AddAppFlags(command *cobra.Command, timeout time.Duration) *AppFlags {
	var f AppFlags
	set := command.Flags()
	set.StringVar(&f.to, "to", "", "the `URL` at which the app takes webhooks")
	set.StringArrayVarP(&f.headers, "header", "H", nil, "add this `header`, as in \"Host: shop.test\"; may be repeated")
	set.StringVar(&f.ca, "ca", "", "trust the PEM certificate in this `file`: the app's own, or its authority's")
	set.StringVar(&f.statuses, "accept-statuses", "", "further `statuses` that count as a success, such as 302,409")
	set.DurationVar(&f.timeout, "timeout", timeout, "how long the app has to answer")
	return &f
}

// App is the program under test, to which a command posts a sender's requests.
type App struct {
	// URL is the one to sign for: it has the name in a Host header.
	URL *url.URL
	// To is the URL as it was given.
	To *url.URL

	http     *httpclient.Apps
	header   http.Header
	ca       string
	accepted []int
}

// App checks the flags, and reads the proxy's variables.
func (f *AppFlags) App() (app App, err error) {
	if app.To, err = ParseURL("--to", f.to, "http://localhost:3000/webhook"); err != nil {
		return app, err
	}
	if app.accepted, err = kind.ParseStatuses(f.statuses); err != nil {
		return app, fmt.Errorf("--accept-statuses %w", err)
	}
	if app.header, err = parseHeaders(f.headers); err != nil {
		return app, err
	}
	app.URL = httpclient.WithHost(app.To, app.header.Get("Host"))
	if app.ca, err = readCA(f.ca); err != nil {
		return app, err
	}
	address, _, err := variable.Lookup(httpclient.ProxyVariable)
	if err != nil {
		return app, err
	}
	proxy := httpclient.Proxy{Address: strings.TrimSpace(address), Direct: os.Getenv("ONCEOVER_FORWARD_NO_PROXY")}
	// An app in development restarts often, so no connection is kept.
	app.http = httpclient.NewApps(httpclient.New(httpclient.Options{
		Timeout: f.timeout, NoKeepAlive: true, NoCompression: true, Proxy: proxy,
	}))
	return app, proxy.Check()
}

// At returns the app with another path and query, or as it is for "".
func (app App) At(path string) (App, error) {
	route, err := url.Parse(path)
	if err != nil || route.Scheme != "" || route.Host != "" || path != "" && path[0] != '/' {
		return app, errors.New("a route is a path that begins with /")
	}
	app.URL, app.To = app.URL.ResolveReference(route), app.To.ResolveReference(route)
	return app, nil
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, errors.New(`--header takes a name, a colon and a value on one line, as in "Host: shop.test"`)
		}
		header.Add(name, value)
	}
	if host, given := header["Host"]; given && !httpclient.IsHost(host[0]) {
		return nil, errors.New("--header: Host takes a name and at most a port, such as shop.test")
	}
	return header, nil
}

func readCA(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("--ca: %w", err)
	}
	ca, err := httpclient.NormaliseCA(string(text))
	if err != nil {
		return "", fmt.Errorf("the file in --ca %w", err)
	}
	return ca, nil
}

// Answer is what an app said.
type Answer struct {
	Status int
	OK     bool   // it counts as a success
	Text   string // the start of its body, or where it redirects to, as one line
	Took   time.Duration
}

// String gives the status and the time taken.
func (a Answer) String() string { return fmt.Sprintf("%d  %4d ms", a.Status, a.Took.Milliseconds()) }

// Post makes one request.
func (app App) Post(ctx context.Context, r preset.Request) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), bytes.NewReader(r.Body))
	if err != nil {
		return Answer{}, httpclient.Cause(err)
	}
	for name, values := range r.Header { // in the sender's spelling
		if app.header.Values(name) == nil {
			request.Header[name] = slices.Clone(values)
		}
	}
	maps.Copy(request.Header, app.header)
	watch := clock.Start()
	response, err := app.http.Do(request, app.To, app.ca)
	if advice := httpclient.Untrusted(err, "name its PEM file in --ca"); advice != "" {
		return Answer{}, errors.New(advice)
	}
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // the status alone decides
	answer := Answer{Status: response.StatusCode, OK: kind.Accepts(response, app.accepted), Took: watch.Elapsed()}
	answer.Text = payload.Line(string(text), 200)
	if to := response.Header.Get("Location"); to != "" && !answer.OK {
		answer.Text = "It redirects to " + payload.Line(to, 200) + ", and senders do not follow."
		if kind.MayFollowWork(response) {
			answer.Text += fmt.Sprintf(" If the app has done its work by then, add --accept-statuses %d.", answer.Status)
		}
	}
	return answer, nil
}
