package tests

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/browser"
	"onceover/tests/harness"
)

func TestAnAdminFiltersBackfillsAndSkipsInTheBrowser(t *testing.T) {
	t.Parallel()
	tab := browser.Open(t, "Europe/Berlin", 1280)
	receiver := forwardtest.New(t)
	receiver.Answer(func(w http.ResponseWriter, r *http.Request, got forwardtest.Request) {
		if receiver.IDs() == 3 && got.ID == receiver.Requests()[2].ID {
			forwardtest.Status(http.StatusInternalServerError, "TypeError: total is not a number")(w, r, got)
		}
	})
	in := harness.Start(t, forwardtest.Allow, "ONCEOVER_WEBHOOK_TOKEN=token")
	for i := range 9 {
		in.Send("/webhook", fmt.Sprintf(`{"event_id":"o%d","type":"order.paid","text":"Order 10%[1]d1 was paid","total":"%d.00"}`, i, 30*i), "Authorization", "Bearer token")
	}
	audit := func() {
		for _, width := range []int64{390, 1280} {
			tab.Resize(width)
			tab.Audit()
		}
	}
	tab.Go(in.URL()+"/login?next=/destinations/new").Type("email", harness.AdminEmail).Type("password", harness.AdminPassword).Enter()
	tab.Await("Matches 9 of the last 9").Type("name", "Shop app").Type("url", receiver.URL).Type("secret", forwardtest.Secret)
	tab.Click("Filter by content").Type("field", "total").Type("comparison", "is more").Type("value", "100").Await("Matches 5 of the last 9")
	tab.Click("Pace and order").Do(chromedp.Click(`[name="in_order"]`))
	audit()
	tab.Follow("Save the destination").Sees("One at a time, in order", "through a filter")

	tab.Go(in.URL() + "/").Follow("Resend these 9 events").Sees("Takes 5 of them")
	audit()
	tab.Follow("Resend them").Await("The rest wait for this one").Sees("2 of 5 delivered", "4 left out by the filter", "Resend now")
	audit()
	tab.Follow("Details").Sees("Try 1", "TypeError", "Webhook-Signature: (hidden)")
	audit()
	tab.Follow("Skip this one").Await("4 of 5 delivered").Follow("See all").Follow("Not sent").Sees("Skipped by an admin")
	audit()
}
