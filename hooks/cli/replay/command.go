// Package replay is `onceover replay`.
package replay

import (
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

	"github.com/spf13/cobra"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/variable"
	"onceover/hooks/receive/replay"
)

// Command is `onceover replay URL`.
func Command() *cobra.Command {
	var body, token string
	var gap time.Duration
	command := &cobra.Command{
		Use:     "replay URL",
		Short:   "Sends one payload twice, and fails unless the second is a duplicate",
		Example: "  onceover replay http://127.0.0.1:8090/webhook",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			target, err := webhookURL(args[0])
			if err != nil {
				return err
			}
			if token == "" {
				if token, _, err = variable.Lookup("ONCEOVER_WEBHOOK_TOKEN"); err != nil {
					return err
				}
			}
			sender := sender{
				url:   target,
				body:  cmp.Or(body, replay.Example()),
				token: token,
			}
			return sender.prove(command.Context(), command.OutOrStdout(), gap)
		},
	}
	command.Flags().StringVar(&body, "payload", "", "the body to send (default: an example with a fresh id)")
	command.Flags().StringVar(&token, "token", "", "the source's token (default: $ONCEOVER_WEBHOOK_TOKEN)")
	command.Flags().DurationVar(&gap, "gap", 3*time.Second, "the wait between the two sends")
	return command
}

// webhookURL takes a source's URL, or an inbox's bare address for its default source.
func webhookURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("the URL must start with http:// or https://, as in http://127.0.0.1:8090/webhook")
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Path = "/webhook"
	}
	return u.String(), nil
}

type sender struct{ url, body, token string }

type answer struct {
	OK         bool `json:"ok"`
	Duplicate  bool `json:"duplicate"`
	Queued     bool `json:"queued"`
	Accepted   int  `json:"accepted"`
	Duplicates int  `json:"duplicates"`
}

func (s sender) prove(ctx context.Context, out io.Writer, gap time.Duration) error {
	fmt.Fprintln(out, "Sending twice:", payload.Line(s.body, 200))
	if _, err := s.send(ctx, out, "first"); err != nil {
		return err
	}
	time.Sleep(gap)
	second, err := s.send(ctx, out, "second")
	switch {
	case err != nil:
		return err
	case second.Queued:
		return errors.New("the event was queued by an edge or a standby, which cannot know duplicates; use the main node's URL")
	case second.Duplicate, second.Duplicates > 0 && second.Accepted == 0:
		fmt.Fprintln(out, "Sent 2 times, stored once.")
		return nil
	}
	return errors.New("the second send was not answered as a duplicate")
}

func (s sender) send(ctx context.Context, out io.Writer, which string) (a answer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, strings.NewReader(s.body))
	if err != nil {
		return a, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token := strings.TrimSpace(s.token); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	watch := clock.Start()
	// A sleeping host may take a minute.
	response, err := httpclient.New(httpclient.Options{Timeout: 90 * time.Second, FollowRedirects: true}).Do(request)
	if err != nil {
		return a, fmt.Errorf("the %s send got no answer: %w", which, httpclient.Cause(err))
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 4096))
	if err != nil {
		return a, fmt.Errorf("read the %s answer: %w", which, err)
	}
	fmt.Fprintf(out, "%-7s %d %s (%d ms)\n",
		which+":", response.StatusCode, payload.Line(string(text), 400), watch.Elapsed().Milliseconds())
	err = json.Unmarshal(text, &a)
	if err != nil || !a.OK || response.StatusCode != http.StatusOK {
		return a, fmt.Errorf("the %s send was not accepted", which)
	}
	return a, nil
}
