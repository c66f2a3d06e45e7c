package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func TestAWaitingPollEndsWithItsReadersAccess(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	user := func(name string) (record, session string) {
		id := in.Create("users", fmt.Sprintf(`{"email":"%s@example.com","password":%q,"passwordConfirm":%[2]q}`, name, viewerPassword))
		return "/collections/users/records/" + id, in.Token("users", name+"@example.com", viewerPassword)
	}
	_, signingOut := user("a")
	removed, ofRemoved := user("b")
	narrowed, ofNarrowed := user("c")
	revoked, staying := in.NewToken("revoked", "read"), in.NewToken("staying", "read")

	ended, stayed := make(chan harness.Reply, 4), make(chan harness.Reply, 1)
	poll := func(credential string, answers chan harness.Reply) {
		answers <- harness.Do(nil, http.MethodGet, in.URL()+"/stream?wait=120", "", "Authorization", "Bearer "+credential)
	}
	for _, credential := range []string{signingOut, ofRemoved, ofNarrowed, revoked} {
		go poll(credential, ended)
	}
	go poll(staying, stayed)
	in.AwaitInt(2, `SELECT count(*) FROM tokens WHERE used_at > 0`)
	in.Stream(staying, "wait=0.2").Expect(http.StatusOK) // by now the others wait too

	in.Send("/logout", "", "Cookie", "onceover_session="+signingOut).Expect(http.StatusSeeOther)
	in.API(http.MethodDelete, removed, "").Expect(http.StatusNoContent)
	in.API(http.MethodPatch, narrowed, `{"sources":["`+shop+`"]}`).Expect(http.StatusOK)
	noError(t, harness.Command(nil, "token", "revoke", "revoked", "--dir", in.Dir).Run())
	harness.Eventually(t, "the four polls end, with no event to wake them", func() bool { return len(ended) == cap(ended) })
	for range cap(ended) {
		harness.Must(t, <-ended).Expect(http.StatusUnauthorized)
	}
	in.Post(`{"event_id":"later"}`)
	harness.Must(t, <-stayed).Expect(http.StatusOK, "later")
}

func TestMCPRefusesThePagesOfOtherSites(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_PUBLIC_URL=https://inbox.example.com")
	token := in.NewToken("assistant", "read")
	for _, c := range []struct {
		origin, host string
		status       int
	}{
		{"", in.Addr, http.StatusOK},
		{"https://inbox.example.com", in.Addr, http.StatusOK},
		{in.URL(), in.Addr, http.StatusOK},
		{"https://other.example", in.Addr, http.StatusForbidden},
		{"http://inbox.example.com", in.Addr, http.StatusForbidden},
		{"null", in.Addr, http.StatusForbidden},
		{"http://rebound.example", "rebound.example", http.StatusForbidden},
	} {
		request, err := http.NewRequest(http.MethodPost, in.URL()+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		noError(t, err)
		request.Host = c.host
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Origin": {c.origin},
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		reply, err := http.DefaultClient.Do(request)
		noError(t, err)
		reply.Body.Close()
		if reply.StatusCode != c.status {
			t.Errorf("from %q: got %d, want %d", c.origin, reply.StatusCode, c.status)
		}
	}
}

func TestRemovingAnAdminByCommandWithdrawsTheirInvitations(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	link := invitationPath(t, in.Admin(), viewerEmail)
	noError(t, harness.Command(nil, "superuser", "create", "other@example.com", "access-long-enough", "--dir", in.Dir).Run())
	in.Guest().Get(link).Expect(http.StatusOK)
	noError(t, harness.Command(nil, "superuser", "delete", harness.AdminEmail, "--dir", in.Dir).Run())
	in.Guest().Get(link).Expect(http.StatusGone)
}
