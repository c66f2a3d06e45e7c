package tests

import (
	"net/http"
	"testing"

	"onceover/tests/harness"
)

func TestASourcesFurtherSecretKeysAreKeptFromViewers(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"door","preset":"custom","options":{"id_paths":["id"],"secret_keys":["word"]}}`)
	for _, word := range []string{"quince", "medlar"} {
		harness.Must(t, harness.Do(nil, http.MethodPost, in.URL()+"/webhook/door", `{"id":"d1","room":"cellar","word":"`+word+`"}`)).Expect(http.StatusOK)
	}
	viewer, page := inviteViewer(t, in), "/events/"+in.Text(`SELECT id FROM events`)
	viewer.Get(page).Expect(http.StatusOK, "cellar").Without("quince", "medlar")
	viewer.Get(page + "/body").Expect(http.StatusForbidden)
	viewer.Get(page + "/body?delivery=2").Expect(http.StatusForbidden)
	viewer.Await("/?q=cellar", page)
	viewer.Get("/?q=quince").Expect(http.StatusOK).Without(page)
	in.Admin().Get(page+"/body").Expect(http.StatusOK, "quince")
}
