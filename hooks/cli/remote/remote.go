// Package remote is how a command talks to a running inbox with a token.
package remote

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
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/variable"
)

// answerTime is longer than the wait of any long poll that a command makes.
const answerTime = 45 * time.Second

// TokenFlag adds --token to a command.
func TokenFlag(command *cobra.Command) *string {
	return command.Flags().String("token", "", "a token of the inbox (default: $ONCEOVER_TOKEN)")
}

// ParseURL reads an address that a person typed. what names it in the error, which does not repeat it.
func ParseURL(what, text, example string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, fmt.Errorf("%s is missing; give one such as %s", what, example)
	}
	if strings.HasPrefix(text, "localhost") || strings.HasPrefix(text, "127.0.0.1") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must start with http:// or https://, as in %s", what, example)
	}
	u.Path = cmp.Or(u.Path, "/")
	u.Fragment = ""
	return u, nil
}

// Client is a running inbox.
type Client struct {
	URL   *url.URL
	token string
	http  *http.Client
}

// New returns the inbox at an address, which may have a path. An empty token is taken from the environment.
func New(address, token string) (*Client, error) {
	u, err := ParseURL("the inbox's URL", address, "https://inbox.example.com")
	if err != nil {
		return nil, err
	}
	if token == "" {
		if token, _, err = variable.Lookup("ONCEOVER_TOKEN"); err != nil {
			return nil, err
		}
	}
	token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")
	switch {
	case token == "":
		return nil, errors.New("give a token with --token or ONCEOVER_TOKEN; an admin makes one at /tokens, or with onceover token create")
	case strings.ContainsFunc(token, unicode.IsSpace):
		return nil, errors.New("the token has a space or a line break inside; copy it again")
	}
	return &Client{
		URL:   &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")},
		token: token,
		http:  httpclient.New(httpclient.Options{HeaderTimeout: answerTime}),
	}, nil
}

// Patient returns the client with no limit on the time to an answer, for work that grows with the inbox.
func (in Client) Patient() *Client {
	in.http = httpclient.New(httpclient.Options{})
	return &in
}

// Refusal is an error that the inbox itself answered with.
type Refusal struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
	// Next is where to go on after a cursor that could not be followed.
	Next string `json:"next"`
}

func (r *Refusal) Error() string { return r.Message }

// Lasting reports whether asking again would get the same answer.
func (r *Refusal) Lasting() bool { return r.Status < 500 && r.Status != http.StatusTooManyRequests }

// Get reads a route's JSON into answer.
func (in *Client) Get(ctx context.Context, path string, query url.Values, answer any) error {
	u := in.URL.JoinPath(path)
	u.RawQuery = query.Encode()
	return in.call(ctx, http.MethodGet, u, nil, answer)
}

// Post sends JSON to a route, and reads its JSON into answer. So it does for a 422, which lists what is wrong.
func (in *Client) Post(ctx context.Context, path string, body, answer any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return in.call(ctx, http.MethodPost, in.URL.JoinPath(path), text, answer)
}

// Delete is [Client.Get] with the method DELETE.
func (in *Client) Delete(ctx context.Context, path string, answer any) error {
	return in.call(ctx, http.MethodDelete, in.URL.JoinPath(path), nil, answer)
}

// call copies a zip into an [io.Writer], and decodes JSON into anything else.
func (in *Client) call(ctx context.Context, method string, u *url.URL, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + in.token},
		"Content-Type":  {"application/json"},
		"User-Agent":    {"Onceover"},
	}
	response, err := in.http.Do(request)
	if err != nil {
		in.http.CloseIdleConnections() // after a sleep, they are all dead
		return fmt.Errorf("no answer from %s: %w", in.URL, httpclient.Cause(err))
	}
	defer response.Body.Close()
	if file, isFile := answer.(io.Writer); isFile && response.Header.Get("Content-Type") == "application/zip" {
		_, err := io.Copy(file, response.Body)
		return err
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("the answer from %s broke off: %w", in.URL, err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusUnprocessableEntity {
		if err := json.Unmarshal(text, answer); err == nil {
			return nil
		}
	}
	var refusal Refusal
	err = json.Unmarshal(text, &refusal)
	location := response.Header.Get("Location")
	switch {
	case err == nil && refusal.Status == response.StatusCode && refusal.Message != "":
		return &refusal
	case location != "":
		return fmt.Errorf("%s redirects to %s; give the inbox's own URL", in.URL, payload.Line(location, 200))
	case response.StatusCode >= 500 && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain"):
		return fmt.Errorf("%s answered %s: %s", in.URL, response.Status, payload.Line(string(text), 200))
	case response.StatusCode >= 500:
		return fmt.Errorf("%s answered %s", in.URL, response.Status)
	}
	return fmt.Errorf("%s answered %s, and not as Onceover does; give the URL of its first page, and check that it runs this release", in.URL, response.Status)
}
