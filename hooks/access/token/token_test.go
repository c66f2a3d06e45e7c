package token_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestASpecIsRefusedByItsField(t *testing.T) {
	db := storetest.New(t)
	_, err := token.Issue(t.Context(), db.Store, token.Spec{Name: "Laptop", Scope: " READ ", Expires: "never"})
	db.Must(err)
	for _, c := range []struct {
		field string
		spec  token.Spec
	}{
		{"name", token.Spec{Name: " ", Scope: token.Read}},
		{"name", token.Spec{Name: strings.Repeat("a", 81), Scope: token.Read}},
		{"name", token.Spec{Name: "laptop", Scope: token.Read}},
		{"scope", token.Spec{Name: "a"}},
		{"expires", token.Spec{Name: "a", Scope: token.Read, Expires: "soon"}},
		{"expires", token.Spec{Name: "a", Scope: token.Read, Expires: "2001-01-01"}},
		{"sources", token.Spec{Name: "a", Scope: token.Read, Sources: []string{""}}},
	} {
		_, err := token.Issue(t.Context(), db.Store, c.spec)
		if refused, _ := errors.AsType[token.FieldError](err); refused.Field != c.field {
			t.Errorf("%+v: got %v, want a mistake in %s", c.spec, err, c.field)
		}
	}
	db.ExpectRows(1, `audit`)
}

// gated returns a function that asks, with a token, which of two sources a request may see.
func gated(t *testing.T, db *storetest.DB, shop string) func(text string) *httptest.ResponseRecorder {
	router, err := apis.NewRouter(db.App)
	db.Must(err)
	gate := &token.Gate{Store: db.Store, Used: func() {}}
	router.Bind(gate.Middleware(), token.SetScope()).Unbind(apis.DefaultActivityLoggerMiddlewareId)
	router.GET("/sees", func(e *core.RequestEvent) error {
		scope := store.ScopeOf(e.Request.Context())
		return e.JSON(http.StatusOK, []bool{scope.Allows(db.DefaultSource), scope.Allows(shop), e.HasSuperuserAuth()})
	})
	routes, err := router.BuildMux()
	db.Must(err)
	return func(text string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/sees", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+text)
		routes.ServeHTTP(answer, request)
		return answer
	}
}

func TestARequestSeesItsTokensSourcesAndWithNoneNothing(t *testing.T) {
	db := storetest.New(t)
	ask := gated(t, db, db.NewSource("shop"))
	issue := func(spec token.Spec) string {
		text, err := token.Issue(t.Context(), db.Store, spec)
		db.Must(err)
		return text
	}
	for text, want := range map[string]string{
		"": "[false,false,false]",
		issue(token.Spec{Name: "a", Scope: token.Read}):                             "[true,true,false]",
		issue(token.Spec{Name: "b", Scope: token.Read, Sources: []string{"Shop"}}):  "[false,true,false]",
		issue(token.Spec{Name: "c", Scope: token.Admin}):                            "[true,true,true]",
		issue(token.Spec{Name: "d", Scope: token.Admin, Sources: []string{"shop"}}): "[false,true,false]",
	} {
		if got := strings.TrimSpace(ask(text).Body.String()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestATokenEndsWhenItExpiresOrIsRevoked(t *testing.T) {
	db := storetest.New(t)
	ask := gated(t, db, "")
	spec := token.Spec{Name: "laptop", Scope: token.Read, Expires: "7d"}
	expiring, err := token.Issue(t.Context(), db.Store, spec)
	db.Must(err)
	before := ask(expiring).Code
	db.Clock.Advance(7 * 24 * time.Hour)
	if after := ask(expiring); before != http.StatusOK || !strings.Contains(after.Body.String(), "expired on") {
		t.Errorf("got %d, and then %s", before, after.Body)
	}

	revoked, err := token.Issue(t.Context(), db.Store, spec) // the name is free again
	db.Must(err)
	named, err := token.Named(t.Context(), db.Store, " Laptop")
	db.Must(errors.Join(err, token.Revoke(t.Context(), db.Store, named), token.Revoke(t.Context(), db.Store, named)))
	db.ExpectRows(1, `audit WHERE action = 'Revoked the token'`)
	if answer := ask(revoked); answer.Code != http.StatusUnauthorized || !strings.Contains(answer.Body.String(), "revoked on") {
		t.Errorf("got %s", answer.Body)
	}
}
