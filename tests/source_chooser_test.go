package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"onceover/hooks/event/preset"
	"onceover/tests/browser"
	"onceover/tests/harness"
)

func TestASenderIsFoundByTypingOrByTheForm(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	tab := browser.Open(t, "UTC", browser.Desktop)
	signInWith(tab, in)
	const shown = `[...document.querySelectorAll(".senders :is(strong, .empty h2)")].filter((e) => e.checkVisibility()).map((e) => e.innerText).join()`
	for query, want := range map[string]string{"Clerk": "Clerk", "e-mail audiences": "Mailchimp", "<nobody>": "No sender by that name"} {
		tab.Go(in.URL()+"/sources/new").Type("q", query)
		typed := browser.Eval[string](tab, shown)
		tab.Go(in.URL() + "/sources/new?q=" + url.QueryEscape(query)).Audit()
		if served := browser.Eval[string](tab, shown); typed != want || served != want {
			t.Errorf("%q shows %q when typed and %q when sent, want %q", query, typed, served, want)
		}
	}
	const slug = `document.querySelector("[name=slug]").value`
	tab.Go(in.URL()+"/sources/new?preset=custom").Type("name", "Zoë’s Parcels (EU)")
	if got := browser.Eval[string](tab, slug); got != "zoes-parcels-eu" {
		t.Errorf("the URL ends in %q, want it to follow the name", got)
	}
	own := browser.Eval[string](tab.Type("slug", "mine"), slug)
	if got := browser.Eval[string](tab.Type("name", "Another"), slug); got != own {
		t.Errorf("the URL ends in %q, want %q as typed", got, own)
	}
	admin := in.Admin()
	admin.Page("/sources/new?preset=standard-webhooks&as=Clerk", `value="Clerk"`, `value="clerk"`, `value="standard-webhooks"`)
	admin.Page("/sources/new?preset=standard-webhooks&as=Stranger").Without("Stranger")
}

func TestTheMenusShowTheCurrentPageOnceTheyNarrow(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	tab := browser.Open(t, "UTC", browser.Desktop)
	signInWith(tab, in)
	tab.Go(in.URL() + "/tokens").Resize(browser.Phone)
	harness.Eventually(t, "the current item to be in view", func() bool {
		return browser.Eval[bool](tab, `innerWidth < 500 && document.querySelector(".side [aria-current]").getBoundingClientRect().right <= innerWidth`)
	})
}

func TestEverySourceShowsItsExamplesAndStoresNone(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	for _, p := range preset.All() {
		_, secret := p.ExampleSecrets(preset.Options{})
		page := "/sources/" + in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":%q}`, p.Name, secret))
		admin.Page(page, page+"/example")
		for _, name := range p.ExampleTypes() {
			admin.Page(page+"/example?type="+url.QueryEscape(name), "How it reads", "/webhook/"+p.Name).Without(secret)
		}
	}
	adyen := "/sources/" + in.Text(`SELECT id FROM sources WHERE slug = 'adyen'`) + "/example"
	admin.Page(adyen, "Payment of €49.00 authorised for order 1001", "hmacSignature").Without(">Problem<")
	admin.Page(adyen+"?type=CHARGEBACK", ">Problem<")
	admin.Get(adyen + "?type=unknown").Expect(http.StatusNotFound)
	in.AwaitInt(0, `SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM refusals)`)
}
