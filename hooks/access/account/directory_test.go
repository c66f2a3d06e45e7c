package account_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/store/storetest"
)

// team is an inbox's people, and a context in which boss@example.com acts.
type team struct {
	account.Directory
	db  *storetest.DB
	ctx context.Context
}

func newTeam(t *testing.T) team {
	db := storetest.New(t)
	account.BindRules(db.App)
	return team{account.Directory{App: db.App, Store: db.Store}, db, audit.WithActor(t.Context(), audit.Actor{Who: "boss@example.com", Via: store.ViaPage})}
}

var everything = store.Access{Role: account.RoleViewer, Scope: store.AllSources()}

// add saves an account as the dashboard would. Its password takes no time to hash.
func (team team) add(collection, email string, sources ...string) *core.Record {
	user, err := account.FindOrNew(team.App, collection, email)
	team.db.Must(err)
	user.SetRandomPassword()
	user.Set("sources", sources)
	team.db.Must(team.App.Save(user))
	return user
}

func (team team) invite(email string, access store.Access) string {
	link, err := team.Invite(team.ctx, email, access)
	team.db.Must(err)
	return link.Token
}

func (team team) isOpen(token string) bool {
	_, err := team.Offer(team.ctx, token)
	if !errors.Is(err, store.ErrNotFound) {
		team.db.Must(err)
	}
	return err == nil
}

func TestAnEmptyScopeIsNeverGrantedAsEverySource(t *testing.T) {
	team := newTeam(t)
	shop := team.db.NewSource("shop")
	nothing := store.Access{Role: account.RoleViewer, Scope: store.Only()}
	_, inviteErr := team.Invite(team.ctx, "ada@example.com", nothing)
	for _, err := range []error{inviteErr, team.ChangeAccess(team.add(account.Viewers, "bo@example.com"), nothing),
		team.SaveProviderRules(team.ctx, store.ProviderRules{Access: nothing})} {
		if field, _, _ := record.Problem(err); field != "sees" {
			t.Errorf("got %v", err)
		}
	}
	if _, err := team.Store.Invite(store.Invitation{Email: "ada@example.com", Access: nothing}); err == nil {
		t.Error("an empty scope was stored")
	}
	link := team.invite("ada@example.com", store.Access{Role: account.RoleViewer, Scope: store.Only(shop)})
	team.db.Run(`DELETE FROM sources WHERE slug = 'shop'`)
	if team.isOpen(link) {
		t.Error("a link whose only source is deleted still works")
	}
}

func TestTheRecordsAPIAndTheStoreShowAReaderTheSameEvents(t *testing.T) {
	team := newTeam(t)
	sources := []string{team.db.DefaultSource, team.db.NewSource("shop"), team.db.NewSource("pay")}
	readers := map[*core.Record][]string{
		nil: nil,
		team.add(account.Admins, "a@example.com"):                  sources,
		team.add(account.Viewers, "b@example.com"):                 sources,
		team.add(account.Viewers, "c@example.com", sources[1]):     sources[1:2],
		team.add(account.Viewers, "d@example.com", sources[1:]...): sources[1:],
	}
	for _, source := range sources {
		arrival := team.db.Arrival("a")
		arrival.SourceID = source
		event, err := team.App.FindRecordById("events", team.db.Add(arrival).ID)
		team.db.Must(err)
		for reader, sees := range readers {
			byRule, err := team.App.CanAccessRecord(event, &core.RequestInfo{Auth: reader}, event.Collection().ViewRule)
			team.db.Must(err)
			_, err = team.Store.Event(store.WithScope(t.Context(), account.AccessOf(reader).Scope), event.Id)
			if want := slices.Contains(sees, source); byRule != want || (err == nil) != want {
				t.Errorf("a reader of %v and an event of %s: the rule says %t, and the store %v", sees, source, byRule, err)
			}
		}
	}
}

func TestALinkWorksOnceForAWeekAndChangesNoExistingAccess(t *testing.T) {
	team := newTeam(t)
	shop := team.db.NewSource("shop")
	offer, err := team.Offer(team.ctx, team.invite("Ada@Example.com", store.Access{Role: account.RoleSupport, Scope: store.Only(shop)}))
	team.db.Must(err)
	if field, _, _ := record.Problem(team.Accept(offer, "short")); field != "password" || !team.isOpen(offer.Token) {
		t.Error("a short password must be refused, and leave the link open")
	}
	team.db.Must(team.Accept(offer, "access-long-enough"))
	if team.isOpen(offer.Token) {
		t.Error("the link works twice")
	}

	again, err := team.Offer(team.ctx, team.invite("ada@example.com", everything))
	team.db.Must(err)
	if access := account.AccessOf(again.Account); !again.IsPasswordLink() || access.Role != account.RoleSupport || access.Scope.Allows(team.db.DefaultSource) {
		t.Errorf("a second invitation gives %+v", access)
	}
	team.db.Clock.Advance(7 * 24 * time.Hour)
	if team.isOpen(again.Token) {
		t.Error("the link outlasts its week")
	}
}

func TestLinksGoWithTheAccountsThatTheyAreForOrBy(t *testing.T) {
	team := newTeam(t)
	boss, other := team.add(account.Admins, "boss@example.com"), team.add(account.Admins, "other@example.com")
	team.invite(team.add(account.Viewers, "Ada@example.com").Email(), everything)
	team.add(account.Admins, "ADA@example.com")
	team.db.ExpectRows(0, `invitations`) // it would have set the admin's password

	bo := team.add(account.Viewers, "Bo@example.com")
	team.invite(bo.Email(), store.Access{Role: account.RoleAdmin, Scope: store.AllSources()})
	team.invite("cy@example.com", everything)
	undo := errors.New("undo")
	if err := team.App.RunInTransaction(func(tx core.App) error { return errors.Join(tx.Delete(bo), undo) }); !errors.Is(err, undo) {
		t.Fatal(err)
	}
	team.db.ExpectRows(2, `invitations`)
	team.db.Must(team.App.Delete(bo))
	team.db.ExpectRows(1, `invitations`)

	if _, err := team.Remove(boss, boss); !errors.Is(err, account.ErrOwnAccount) {
		t.Errorf("an admin removing themselves: %v", err)
	}
	_, err := team.Remove(boss, other)
	team.db.Must(err)
	team.db.ExpectRows(0, `invitations`)
}

func TestSigningOutEndsOneSessionAndEndingThemAllEndsTheRest(t *testing.T) {
	team := newTeam(t)
	ada := team.add(account.Viewers, "ada@example.com")
	signedIn, err := ada.NewAuthToken()
	team.db.Must(err)
	begin := func() string {
		session, _, err := team.BeginSession(signedIn)
		team.db.Must(err)
		return session
	}
	isOpen := func(session string) bool {
		user, err := team.BySession(team.ctx, session)
		team.db.Must(err)
		return user != nil
	}
	laptop, phone := begin(), begin()
	team.db.Must(errors.Join(team.SignOut(team.ctx, laptop), team.SignOut(team.ctx, laptop), team.SignOut(team.ctx, "junk")))
	team.db.ExpectRows(1, `audit WHERE action = 'Signed out'`)
	if isOpen(laptop) || !isOpen(phone) {
		t.Error("signing out must end that session, and no other")
	}
	team.db.Must(team.EndSessions(team.ctx, ada))
	if isOpen(phone) {
		t.Error("a session is still open")
	}
}
