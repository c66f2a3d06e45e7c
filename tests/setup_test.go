package tests

import (
	"net/http"
	"net/url"
	"testing"

	"onceover/tests/browser"
	"onceover/tests/harness"
)

const parcels = `{"account":"acme","api_key":"k-55512345","events":[` +
	`{"event_id":"ev_1","event":"parcel.sent","password":"hunter22","parcel":{"ref no":"P-7"}},{"event_id":"ev_2","event":"parcel.lost","parcel":{"ref no":"P-7"}}]}`

func TestASourceIsSetUpFromAPastedRequestWithoutJavaScript(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "tok-right")
	setup := source + "/setup"
	admin.Get(addSource(in, admin, "stripe", "") + "/setup").Expect(http.StatusNotFound)
	admin.Page(setup, "Waiting for a request")
	admin.Submit(setup+"/paste", "headers", "X-Token: tok-right\nno header", "body", "kept").Expect(http.StatusBadRequest, "Line 2", "kept").Without("tok-right")
	page := admin.Submit(setup+"/paste", "headers", "POST /hook?token=tok-right HTTP/1.1\r\nX-Shop: one", "body", parcels).
		Expect(http.StatusOK, "The check passes", "sha256:", "Likely the batch", "X-Shop").Without("tok-right", "hunter22", "k-55512345")

	version := found(t, page, `name="version" value="([^"]+)"`)
	try := func(query string) string { return setup + "?version=" + url.QueryEscape(version) + "&" + query }
	admin.Page(try("pick=batch_path:events"), "A batch of 2 events", "Likely the id", "Likely the type", `id_paths:parcel.ref\ no`).Without("hunter22")
	admin.Page(try("batch_path=events&pick="+url.QueryEscape(`id_paths:parcel.ref\ no`)), "2 items share 1 id")
	admin.Page(try("batch_path=events&id_paths=event_id,event&pick=id_paths:event"), "<bdi>ev_2</bdi>").Without("share 1 id")
	admin.Page(try("batch_path=items"), "finds no list")
	admin.Page(try("id_paths=nothing&check=hmac&header=X-Shop"), "It is refused", "The id rule finds nothing")
	admin.Page(try("id_paths=a+b"), "is not a path", `href="#id_paths"`)

	admin.Submit(setup, "version", version, "id_paths", "a b").Expect(http.StatusOK, "Nothing was saved", `value="a b"`, `aria-invalid="true"`)
	admin.Submit(setup, "version", version, "batch_path", "events", "id_paths", "event_id").Expect(http.StatusOK, "The source is saved")
	admin.Submit(setup, "version", version, "id_paths", "other").Expect(http.StatusOK, "Nothing was saved", "is now “event_id”", `value="other"`)

	admin.Submit(setup+"/paste", "headers", "X-Hub-Signature-256: sha256="+hexHMAC("tok-right", parcels), "body", parcels).
		Expect(http.StatusOK, "It is refused", "signed as GitHub signs")
	admin.Submit(setup+"/paste", "headers", "X-Hub-Signature-256: sha256="+hexHMAC("other", parcels), "body", parcels).
		Expect(http.StatusOK, "None of the usual schemes")
	admin.Submit(setup+"/paste", "headers", "Authorization: Bearer tok-right", "body", parcels).Expect(http.StatusOK, "The check passes")

	// What was pasted passes the check, and must still never become an event.
	admin.Submit(lastHeld(in, source)+"/check").Expect(http.StatusOK, "nothing left to check", "No request is held")
	in.ExpectInt(0, `SELECT count(*) FROM events`)

	in.Send("/webhook/custom?token=tok-right", parcels).Expect(http.StatusOK, `"accepted":2`)
	admin.Submit(setup+"/forget").Expect(http.StatusOK, "is deleted", "Accepted", "A batch of 2 events", "cannot be tried").Without("changes the id rule")
	admin.Page(try("batch_path=events&id_paths=event"), "This changes the id rule")
	in.ExpectInt(0, `SELECT count(*) FROM held_requests`)
}

func TestAnAdminTeachesASenderAndRecoversItsRequests(t *testing.T) {
	t.Parallel()
	tab := browser.Open(t, "UTC", 1280)
	in := harness.Start(t)
	source := addSource(in, in.Admin(), "custom", "the signing secret")
	tab.Go(in.URL()+source+"/setup").Type("email", harness.AdminEmail).Type("password", harness.AdminPassword).Enter()
	tab.Await("Waiting for a request")
	in.Send("/webhook/custom", parcels, "X-Acme-Signature", "v1="+hexHMAC("the signing secret", parcels)).Expect(http.StatusUnauthorized)
	tab.Await("It is refused").SeesNo("Header that carries it")

	tab.Follow("Batch from events").Follow("Id from event_id").Sees("A batch of 2 events", "ev_2")
	tab.Type("type_path", "parcel.ref\\ no").Await("Type P-7")
	tab.Type("type_path", "event").Enter().Sees("Type parcel.sent")
	tab.Sees("HMAC-SHA256 of the body, as hex in X-Acme-Signature").Audit().Follow("Use this check").Sees("The check passes", "ev_2")
	tab.Resize(360)
	tab.Audit().Follow("Save the rules").Sees("1 refused request")
	tab.Follow("Review and check again").Follow("401").Sees("It passes with today’s settings").Audit()
	tab.Follow("Check again").Sees("1 request passed: 2 new events")
	in.ExpectInt(2, `SELECT count(*) FROM events WHERE type LIKE 'parcel.%'`)
}
