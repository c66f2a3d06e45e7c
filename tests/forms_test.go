package tests

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"

	"onceover/tests/browser"
	"onceover/tests/harness"
)

func valueOf(t *testing.T, page harness.Reply, name string) string {
	t.Helper()
	return html.UnescapeString(found(t, page, `name="`+name+`"[^>]* value="([^"]+)"`))
}

func TestARefusedFormKeepsItsSecretAndShowsWhy(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	refused := admin.Submit("/sources", "preset", "generic", "slug", "default", "secret", "typed-5ecret").Expect(http.StatusBadRequest, "autofocus").Without("typed-5ecret")
	sealed := valueOf(t, refused, "secret")
	for _, damaged := range []string{sealed + "x", "x" + sealed, sealed[:20]} {
		admin.Submit("/sources", "preset", "generic", "slug", "shop", "secret", damaged).Expect(http.StatusBadRequest, "paste it again")
	}
	admin.Submit("/sources", "preset", "generic", "slug", "shop", "secret", sealed).Expect(http.StatusOK, "is saved")
	in.Send("/webhook/shop?token=typed-5ecret", `{"event_id":"a"}`).Expect(http.StatusOK)

	tab := browser.Open(t, "UTC", browser.Phone)
	signInWith(tab, in)
	tab.Go(in.URL()+"/settings").Type("OPENAI_API_KEY", "sk-typed-5ecret").Type("ONCEOVER_MODEL_DAILY_LIMIT", "")
	browser.Eval[string](tab, `document.getElementById("ONCEOVER_MODEL_DAILY_LIMIT").value = ""`)
	tab.Follow("Save the model").Sees("“Calls a day” is empty")
	harness.Eventually(t, "the error is in view, with the focus", func() bool {
		return browser.Eval[bool](tab, `(e => e.matches(".refusal") && e.getBoundingClientRect().top >= 0 && e.getBoundingClientRect().bottom <= innerHeight)(document.activeElement)`)
	})
	tab.Type("ONCEOVER_MODEL_DAILY_LIMIT", "7").Follow("Save the model").Sees("One is saved")
	in.ExpectInt(1, `SELECT count(*) FROM settings WHERE value = 'sk-typed-5ecret'`)
}

func TestAStaleFormUndoesNothingUnseenAndLosesNothingTyped(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a","type":"t","text":"x"}`)
	admin, source := in.Admin(), in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	destination := in.Create("destinations", `{"url":"https://app.example.com/","paused":true}`)
	expectation := in.Create("expectations", `{"types":["a"],"then_types":["b"],"within_minutes":5}`)
	wording := in.Create("wordings", fmt.Sprintf(`{"source":%q,"type":"t","template":"A {text}"}`, source))
	summary := "/events/" + in.RecordID("a") + "/summary"

	for _, form := range []struct {
		page, action, field, theirs, mine string
		others                            []string
	}{
		{"/sources/" + source + "/edit", "/sources/" + source, "name", "Shop A", "Shop B", []string{"slug", "shop"}},
		{"/destinations/" + destination + "/edit", "/destinations/" + destination, "name", "App A", "App B", nil},
		{"/expectations/" + expectation + "/edit", "/expectations/" + expectation, "name", "Theirs", "Mine", []string{"types", "a", "then_types", "b", "within", "5", "unit", "minutes"}},
		{"/wordings/" + wording, "/wordings/" + wording, "template", "Theirs {text}", "Mine {text}", []string{"source", source, "type", "t"}},
		{summary, summary, "summary", "Line A", "Line B", nil},
		{"/problems", "/problems/" + in.Text(`SELECT id FROM sources WHERE slug = 'default'`), "problem_types", "theirs", "mine", nil},
		{"/digest", "/digest", "at", "07:11", "09:22", []string{"zone", "UTC"}},
		{"/backups", "/backups/schedule", "keep", "417", "429", []string{"cron", "0 * * * *"}},
		{"/security", "/security/providers", "domains", "theirs.example", "mine.example", nil},
		{"/settings", "/settings/model", "ONCEOVER_MODEL_LANGUAGE", "Theirs", "Mine", nil},
	} {
		save := func(version, value string) harness.Reply {
			return admin.Submit(form.action, append([]string{"version", version, form.field, value}, form.others...)...)
		}
		opened := valueOf(t, admin.Page(form.page), "version")
		save(opened, form.theirs).Expect(http.StatusOK)
		stale := save(opened, form.mine).Expect(http.StatusConflict, "Nothing was saved", "is now “"+form.theirs, form.mine)
		admin.Page(form.page, form.theirs).Without(form.mine)
		save(valueOf(t, stale, "version"), form.mine).Expect(http.StatusOK)
		admin.Page(form.page, form.mine)
	}

	// What only the other changed is taken over.
	opened := valueOf(t, admin.Page("/sources/"+source+"/edit"), "version")
	in.API(http.MethodPatch, "/collections/sources/records/"+source, `{"quiet_minutes":77}`).Expect(http.StatusOK)
	admin.Submit("/sources/"+source, "version", opened, "slug", "shop", "name", "Typed").Expect(http.StatusConflict, `value="77"`, `value="Typed"`)

	proposal := in.Create("wordings", fmt.Sprintf(`{"source":%q,"type":"u","template":"B","state":"proposed"}`, source))
	opened = valueOf(t, admin.Page("/summaries"), "version")
	admin.Submit("/wordings/"+proposal+"/approve", "version", opened).Expect(http.StatusOK, "is active")
	admin.Submit("/wordings/"+proposal+"/reject", "version", opened).Expect(http.StatusOK, "Nothing was done")
	in.ExpectInt(2, `SELECT count(*) FROM wordings WHERE state = 'active'`)
}

func TestClicksInAnyOrderGiveRulesThatLoseNoItem(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	id := in.Create("sources", `{"slug":"fleet","preset":"custom"}`)
	in.Send("/webhook/fleet", `{"events":[{"uid":"u1","kind":"van.left"},{"uid":"u2","kind":"van.back"}]}`).Expect(http.StatusOK)
	tab := browser.Open(t, "UTC", browser.Phone)
	signInWith(tab, in)
	tab.Go(in.URL() + "/sources/" + id + "/setup").Follow("Id from events.0.uid").Sees("would lose events")
	tab.Follow("Type from events.0.kind").Follow("Batch from events").Sees("A batch of 2 events", "u2", "van.back").SeesNo("finds nothing", "would lose")
	tab.Follow("Batch from events").Sees("would lose events").Follow("Batch from events").Follow("Save the rules")
	if rules := in.Text(`SELECT options FROM sources WHERE id = ?`, id); !strings.Contains(rules, `"id_paths":["uid"]`) || !strings.Contains(rules, `"type_path":"kind"`) {
		t.Errorf("saved %s", rules)
	}
}

func TestSavedSearchesOutliveANewSlugAndAPromotion(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	in.Create("sources", `{"slug":"shop-eu","preset":"generic"}`)
	inviteViewer(t, in)
	viewer, admin := in.SignIn(viewerEmail, viewerPassword), in.Admin()
	viewer.Submit("/searches?source=shop&q=lamp", "name", "Lamps").Expect(http.StatusOK, "Saved as")
	viewer.Submit("/searches?source=shop-eu", "name", "Europe").Expect(http.StatusOK, "Saved as")
	in.API(http.MethodPatch, "/collections/sources/records/"+shop, `{"slug":"store"}`).Expect(http.StatusOK)

	link := "/invitations/" + found(t, admin.Submit("/viewers", "email", viewerEmail, "role", "admin"), `/invitations/(\w+)`)
	admin.Submit("/viewers/"+in.Text(`SELECT id FROM users`)+"/password").Expect(http.StatusOK, "open invitation")
	promoted := in.Guest()
	promoted.Submit(link, "password", viewerPassword+"!").Expect(http.StatusOK)
	promoted.Page("/", "Lamps", "source=store", "source=shop-eu")
	promoted.Page("/settings")
}
