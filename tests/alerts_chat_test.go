package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/platform/chat/chattest"
	"onceover/tests/harness"
)

const alertPublicURL = "https://inbox.example.com"

// alertAboutShop starts an alert, and returns the link that it should have.
func alertAboutShop(in *harness.Inbox) string {
	id := in.Create("sources", `{"slug":"shop","name":"Café","preset":"generic","secret":"the-right-token"}`)
	for range 10 {
		in.Send("/webhook/shop?token=wrong", `{"event_id":"e"}`).Expect(http.StatusUnauthorized)
	}
	return alertPublicURL + "/sources/" + id
}

func TestAlertsReachEachChatServiceWithALink(t *testing.T) {
	t.Parallel()
	for format, linkAt := range map[string]string{
		"slack": "attachments.0.title_link", "discord": "content", "teams": "attachments.0.content.actions.0.url", "ntfy": "",
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			links := make(chan string, 10)
			service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "Refusals are piling up for the source Café.") {
					links <- r.Header.Get("X-Click") + gjson.GetBytes(body, linkAt).String()
				}
			}))
			t.Cleanup(service.Close)
			want := alertAboutShop(harness.Start(t, "ONCEOVER_ALERT_URL="+service.URL, "ONCEOVER_ALERT_FORMAT="+format, "ONCEOVER_PUBLIC_URL="+alertPublicURL))
			harness.Eventually(t, "the alert arrives", func() bool { return len(links) > 0 })
			if got := <-links; !strings.Contains(got, want) {
				t.Errorf("no link to %s in %q", want, got)
			}
		})
	}
}

func TestMailedAlertsWaitForSMTPAndIncludeThoseOfRelease1(t *testing.T) {
	t.Parallel()
	server := chattest.NewSMTP(t)
	in := harness.Start(t, "ONCEOVER_ALERT_URL=mailto:ops@example.com", "ONCEOVER_PUBLIC_URL="+alertPublicURL)
	in.Stop()
	const old = "Onceover alert: The last backup failed. The status page says why. (2 Jan 15:04 UTC)"
	upkeepExec(t, in, `INSERT INTO alert_messages (text) VALUES ('`+old+` `+alertPublicURL+`/status')`)
	in.Resume()
	harness.Eventually(t, "the log says where to set up SMTP", func() bool { return strings.Contains(in.Output(), "Mail settings") })
	link := alertAboutShop(in)

	in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"smtp":{"enabled":true,"host":%q,"port":%d}}`, server.Host, server.Port)).Expect(http.StatusOK)
	next := func(text string) chattest.Mail {
		for { // the machine that runs the tests may itself be short of disk
			if mail := server.Next(); strings.Contains(mail.Subject, text) {
				return mail
			}
		}
	}
	first, second := next(old), next("Refusals are piling up for the source Café.")
	if first.To[0] != "ops@example.com" || !strings.Contains(first.Text, alertPublicURL+"/status") || !strings.Contains(second.Text, link) ||
		first.Header.Get("Message-ID") == second.Header.Get("Message-ID") {
		t.Errorf("got %+v\nand %+v", first, second)
	}
}
