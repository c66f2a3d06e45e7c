package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/httpclient"
)

// App is the program under test, to which a command posts a sender's requests.
type App struct{ http *http.Client }

// NewApp returns an app that has so long for each answer.
func NewApp(timeout time.Duration) App {
	// An app in development restarts often, and a kept connection would then look like a crash.
	return App{httpclient.New(httpclient.Options{Timeout: timeout, NoKeepAlive: true, NoCompression: true})}
}

// Answer is what an app said.
type Answer struct {
	Status int
	Text   string // the start of its body, or where it redirects to, as one line
	Took   time.Duration
}

// OK reports whether a sender would take the answer for a success.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// String gives the status and the time taken.
func (a Answer) String() string { return fmt.Sprintf("%d  %4d ms", a.Status, a.Took.Milliseconds()) }

// Post makes one request.
func (app App) Post(ctx context.Context, r preset.Request) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), bytes.NewReader(r.Body))
	if err != nil {
		return Answer{}, httpclient.Cause(err)
	}
	request.Header = r.Header
	watch := clock.Start()
	response, err := app.http.Do(request)
	if err != nil {
		return Answer{}, httpclient.Cause(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // the status alone decides
	if to := response.Header.Get("Location"); to != "" {
		text = []byte("It redirects to " + to + ", and senders do not follow.")
	}
	return Answer{Status: response.StatusCode, Text: payload.Line(string(text), 200), Took: watch.Elapsed()}, nil
}
