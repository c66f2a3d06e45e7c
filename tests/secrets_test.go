package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

func TestWhatIsKeptFromTheModelIsKeptFromViewers(t *testing.T) {
	t.Parallel()
	model := summarytest.New()
	t.Cleanup(model.Close)
	in := harness.Start(t, model.Env()...)
	in.Create("sources", `{"slug":"raw","preset":"custom"}`)

	// The secrets are joined at run time, so that no scanner takes this file for a leak.
	const hush = "hush4xq7hush9zk2hush"
	fields := `"text":"Rotated npm_` + hush + ` for the parcel","intent":"pi_3Abc_secret_` + hush + `",` +
		`"pem":"-----BEGIN PRIVATE KEY-----\n` + hush + `\n-----END PRIVATE KEY-----",` +
		`"chat":"https://discord.com/api/webhooks/1/` + hush + `","meta":[{"value":"` + hush + `","name":"password"}]}`
	in.Post(`{"event_id":"a",` + fields)
	in.Post(`{"event_id":"a",` + strings.ReplaceAll(fields, "4xq7", "5yr8"))
	xml := "<parcel>\n<password>" + hush + "</password>\n<note>hf_" + hush + "</note>\n</parcel>"
	in.Send("/webhook/raw", xml, "Content-Type", "text/xml").Expect(http.StatusOK)

	in.AwaitInt(2, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	awaitIndex(in)
	for _, request := range model.Requests() {
		if prompt := request.Event(); strings.Contains(prompt, "hush") || !strings.Contains(prompt, "parcel") {
			t.Errorf("the model was sent %s", prompt)
		}
	}

	viewer := inviteViewer(t, in)
	for _, path := range []string{"/", "/events.csv", "/?q=parcel"} {
		viewer.Page(path, "Rotated").Without("hush")
	}
	for _, match := range []string{"= 'a'", "!= 'a'"} {
		event := "/events/" + in.Text(fmt.Sprintf(`SELECT id FROM events WHERE event_id %s`, match))
		viewer.Page(event, "parcel", "(hidden)").Without("hush")
		viewer.Get(event + "/body").Expect(http.StatusForbidden).Without("hush")
		in.Admin().Get(event+"/body").Expect(http.StatusOK, hush)
	}
	viewer.Page("/events/"+in.RecordID("a"), "What differed", "meta.0.value")
	viewer.Page("/?q="+hush, "Nothing found")
}
