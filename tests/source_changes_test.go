package tests

import (
	"net/http"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func TestARotationNeverDropsASecretInUseUnasked(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "stripe", "whsec_a")
	paste := func(secret, overlap string, more ...string) harness.Reply {
		return admin.Submit(source+"/secret", append(more, "secret", secret, "overlap", overlap)...)
	}
	sign := func(secret string, status int) {
		t.Helper()
		deliver(t, in, aCharge(), secret).Expect(status)
	}
	sign("whsec_a", http.StatusOK)
	opened := dashboardOpen(t, in, "/collections/sources/records/"+strings.TrimPrefix(source, "/sources/"))

	paste("whsec_typo", "24h").Expect(http.StatusOK)
	paste("whsec_b", "1h").Expect(http.StatusOK, "that the sender never used")
	opened.save("name", "Payments").Expect(http.StatusBadRequest, "changed after you opened it")
	sign("whsec_typo", http.StatusUnauthorized)
	sign("whsec_a", http.StatusOK)
	live := admin.Page(source).Body
	live = live[strings.Index(live, `id="live"`):strings.Index(live, "Connect the sender")]
	if !strings.Contains(live, "Last used") {
		t.Errorf("the old secret's use is not in the part that refreshes: %s", live)
	}
	admin.Page(source+"/retire", "Nothing shows that the sender has switched")

	sign("whsec_b", http.StatusOK)
	paste("whsec_c", "24h").Expect(http.StatusConflict, "would drop a secret", `name="drop"`)
	sign("whsec_a", http.StatusOK)
	paste("whsec_b", "0", "drop", "1").Expect(http.StatusOK, "has used is refused")
	sign("whsec_a", http.StatusUnauthorized)

	paste("whsec_c", "24h").Expect(http.StatusOK)
	sign("whsec_c", http.StatusOK)
	admin.Page(source + "/retire").Without("Nothing shows")
	paste("whsec_d", "24h", "drop", "1").Expect(http.StatusOK)
	sign("whsec_b", http.StatusUnauthorized)
	sign("whsec_c", http.StatusOK)
	paste("whsec_e", "0").Expect(http.StatusConflict)
	paste("whsec_e", "0", "drop", "1").Expect(http.StatusOK, "has used is refused", "Secret not used yet").Without("Receiving")
	sign("whsec_c", http.StatusUnauthorized)
	sign("whsec_e", http.StatusOK)

	paste("whsec_f", "24h").Expect(http.StatusOK, "Receiving")
	sign("whsec_e", http.StatusOK)
	paste("whsec_f", "0", "drop", "1").Expect(http.StatusOK, "Secret not used yet").Without("Receiving")
	sign("whsec_f", http.StatusOK)
	admin.Page(source, "Receiving").Without("Secret not used yet")
}

func TestASourcesStateFollowsItsSenderAndNothingElse(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "stripe", "whsec_a")
	deliver(t, in, aCharge(), "whsec_a").Expect(http.StatusOK)
	for _, query := range []string{"", "?token=x"} {
		in.Guest().Get("/webhook/stripe"+query, "Accept", "text/html,application/xhtml+xml,*/*;q=0.8").Expect(http.StatusMethodNotAllowed)
	}
	deliver(t, in, aCharge(), "whsec_wrong").Expect(http.StatusUnauthorized)
	admin.Await(source, "The last request was refused.")
	in.ExpectInt(1, `SELECT sum(refusals) FROM source_totals`)
	admin.Submit(source, "name", "Payments", "slug", "stripe", "quiet_minutes", "600").Expect(http.StatusOK, "The last request was refused.")

	deliver(t, in, aCharge(), "whsec_a").Expect(http.StatusOK)
	admin.Submit(source, "name", "Payments", "slug", "pay").Expect(http.StatusOK, "nothing has come to the new one").Without("Receiving")
	deliver(t, in, aCharge(), "whsec_a").Expect(http.StatusNotFound).Without("/pay")
	admin.Await(source, "former URL, /webhook/stripe").Expect(http.StatusOK, "Last request refused")
	admin.Submit(source, "name", "Payments", "slug", "stripe")
	deliver(t, in, aCharge(), "whsec_a").Expect(http.StatusOK)
	admin.Submit(source+"/delete").Expect(http.StatusOK, "can only be archived", "Receiving")

	admin.Submit("/sources", "preset", "github", "slug", "code", "name", " PAYMENTS").Expect(http.StatusBadRequest, "Another source is called Payments")
	admin.Submit("/sources", "preset", "generic", "slug", "payments").Expect(http.StatusBadRequest, "Another source is called Payments")
	unused := addSource(in, admin, "github", "")
	admin.Submit(unused + "/archive")
	admin.Submit(unused+"/restore").Expect(http.StatusOK, "still needs its secret").Without("accepts events again")
	admin.Page(unused, unused+"/delete")
	admin.Submit(unused+"/delete").Expect(http.StatusOK, "The source is deleted.").Without("/webhook/github")

	for in.Int(`SELECT count(*) FROM events`) > 0 {
		in.API(http.MethodDelete, "/collections/events/records/"+in.Text(`SELECT min(id) FROM events`), "").Expect(http.StatusNoContent)
	}
	admin.Page(source, "Receiving").Without("Waiting for the first event")
}
