package catchup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/worker"
)

const (
	callTime = 30 * time.Second
	// maxAnswer has room for GitHub's largest payload.
	maxAnswer = 32 << 20
	// maxPause bounds the wait that a sender can ask for. GitHub's allowance is for an hour.
	maxPause = time.Hour + time.Minute

	formType = "application/x-www-form-urlencoded"
	// noCursor stands for the cursor of a next page that the sender has and does not name.
	noCursor = "?"
)

// client calls one source's API. Every URL is built here from base, so the key can go nowhere else.
type client struct {
	http      *http.Client
	clock     *clock.Clock
	sender    *Sender
	name      string // the sender's, for messages
	base, key string
	options   preset.CatchUp
	pace      *pace
	// date is the sender's time in its last answer, or zero.
	date time.Time
}

// pace is shared by all who call with one source's key. Its times are monotonic.
type pace struct {
	mu               sync.Mutex
	nextCall, paused time.Duration
}

// query makes parameters of name, value pairs, without the empty ones.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return values
}

func (c *client) get(ctx context.Context, path string, q url.Values, answer any) (http.Header, error) {
	header, body, err := c.call(ctx, http.MethodGet, strings.TrimSuffix(path+"?"+q.Encode(), "?"), "")
	if err == nil && json.Unmarshal(body, answer) != nil {
		err = errUnreadable
	}
	return header, err
}

func (c *client) post(ctx context.Context, path string, form url.Values) error {
	_, _, err := c.call(ctx, http.MethodPost, path, form.Encode())
	return err
}

// call returns a 2xx answer. Any other end is a [*trouble], unless ctx has ended.
func (c *client) call(ctx context.Context, method, path, form string) (http.Header, []byte, error) {
	if err := c.awaitTurn(ctx, method); err != nil {
		return nil, nil, err
	}
	limit, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	request, err := http.NewRequestWithContext(limit, method, c.base+path, strings.NewReader(form))
	if err != nil {
		return nil, nil, errUnreadable
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + c.key}, "Accept": {"application/json"}, "User-Agent": {"Onceover"},
	}
	if form != "" {
		request.Header.Set("Content-Type", formType)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), c.unanswered(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), c.unanswered(err))
	}
	c.date, _ = http.ParseTime(response.Header.Get("Date"))
	return response.Header, body, c.judge(response.StatusCode, response.Header, body)
}

// now is the earlier of our time and the sender's, so that a clock that runs ahead leaves nothing unchecked.
func (c *client) now() time.Time {
	now := c.clock.Now().Round(0)
	if !c.date.IsZero() && c.date.Add(time.Second).Before(now) {
		return c.date
	}
	return now
}

func (c *client) gapAfter(method string) time.Duration {
	switch u, err := url.Parse(c.base); {
	case err != nil || !strings.HasSuffix(strings.ToLower(u.Hostname()), "."+c.sender.domain):
		return 0
	case method == http.MethodGet:
		return c.sender.readGap
	}
	return c.sender.writeGap
}

// awaitTurn sleeps through the gap between two calls, but returns at once during a pause.
func (c *client) awaitTurn(ctx context.Context, method string) error {
	c.pace.mu.Lock()
	now := c.clock.Monotonic()
	pause, gap := c.pace.paused-now, c.pace.nextCall-now
	if pause <= 0 {
		c.pace.nextCall = max(c.pace.nextCall, now) + c.gapAfter(method)
	}
	c.pace.mu.Unlock()
	if pause > 0 {
		return c.limited(pause)
	}
	if gap > 0 {
		worker.Sleep(ctx, gap, nil)
	}
	return ctx.Err()
}

func (c *client) pause(wait time.Duration) time.Duration {
	wait = min(max(wait, time.Second), maxPause)
	c.pace.mu.Lock()
	defer c.pace.mu.Unlock()
	c.pace.paused = c.clock.Monotonic() + wait
	return wait
}

// untilReset returns how long to rest once only a tenth of the key's allowance is left, which is for its other users.
func (c *client) untilReset(header http.Header) (time.Duration, bool) {
	left, leftErr := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	reset, resetErr := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	limit, _ := strconv.Atoi(header.Get("X-RateLimit-Limit"))
	return time.Unix(reset, 0).Sub(cmp.Or(c.date, c.clock.Now())), leftErr == nil && resetErr == nil && left <= limit/10
}

// judge words an answer by its status alone, since an error's text may quote the key.
func (c *client) judge(status int, header http.Header, body []byte) error {
	wait, told := worker.RetryAfter(header.Get("Retry-After"), cmp.Or(c.date, c.clock.Now()))
	if reset, spent := c.untilReset(header); spent {
		wait, told = max(wait, reset), true
	}
	if told {
		wait = c.pause(wait)
	}
	answered := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", c.name, status, http.StatusText(status))) + "."
	switch {
	case len(body) > maxAnswer:
		return &trouble{kind: declined, message: c.name + "'s answer is over 32 MiB."}
	case status/100 == 2:
		return nil
	// GitHub also says so with a 403, and may then name no time.
	case status == http.StatusTooManyRequests,
		status == http.StatusForbidden && (told || bytes.Contains(bytes.ToLower(body), []byte("rate limit"))):
		if !told {
			wait = c.pause(unnamedPause(status))
		}
		return c.limited(wait)
	case status == http.StatusUnauthorized:
		return &trouble{kind: KeyRefused, message: answered + " The key is wrong, revoked or expired."}
	case status == http.StatusForbidden:
		return &trouble{kind: forbidden, message: answered + " The key lacks a permission, or is no longer valid."}
	case status/100 == 3:
		return &trouble{kind: declined, message: answered + " A redirect is never followed with the key."}
	case status/100 == 4 && status != http.StatusRequestTimeout:
		return &trouble{kind: declined, message: answered}
	}
	return &trouble{kind: Unreachable, message: answered}
}

// unnamedPause is the rest after a limit that names no time. GitHub asks for a minute; Stripe counts by the second.
func unnamedPause(status int) time.Duration {
	if status == http.StatusForbidden {
		return time.Minute
	}
	return 5 * time.Second
}

func (c *client) limited(wait time.Duration) error {
	return &trouble{kind: Limited, wait: wait, message: c.name + " asks for a pause, because of its rate limit."}
}

func (c *client) unanswered(err error) error {
	if blocked, ok := errors.AsType[guard.BlockedError](err); ok {
		return &trouble{kind: Misconfigured, message: "The API was not called: " + blocked.Error() + "."}
	}
	cause := strings.ReplaceAll(httpclient.Cause(err).Error(), c.key, "…")
	return &trouble{kind: Unreachable, message: c.name + "'s API did not answer: " + payload.Line(cause, 200) + "."}
}
