package account

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

const linkLasts = 7 * 24 * time.Hour

// Link is an invitation or a password link that has just been made. Its token cannot be had again.
type Link struct {
	store.Invitation
	Token string
}

// Invite makes a link by which an address gets an account, in place of its last one. For someone who has an
// account it is a password link, unless it makes them an admin: a link never changes what else they see.
func (d Directory) Invite(ctx context.Context, email string, access store.Access) (Link, error) {
	if err := checkEmail(email); err != nil {
		return Link{}, err
	}
	if err := d.checkAccess(access, RoleViewer, RoleSupport, RoleAdmin); err != nil {
		return Link{}, err
	}
	account, err := d.existing(email)
	if err != nil {
		return Link{}, err
	}
	if account != nil && account.IsSuperuser() && access.Role != RoleAdmin {
		return Link{}, record.Invalid("email", "That is an admin's address, and an admin can read events already.")
	}
	detail, err := d.accessInWords(ctx, access)
	if err != nil {
		return Link{}, err
	}
	if account != nil && (account.IsSuperuser() || access.Role != RoleAdmin) {
		access = store.Access{}
		detail = forPassword
	}
	link, err := d.makeLink(ctx, email, access)
	if err != nil {
		return Link{}, err
	}
	d.record(ctx, "Invited", link.Email, detail)
	return link, nil
}

const forPassword = "for a new password"

// MakePasswordLink makes a link that sets a new password for an account, in place of its last one.
func (d Directory) MakePasswordLink(ctx context.Context, account *core.Record) (Link, error) {
	link, err := d.makeLink(ctx, account.Email(), store.Access{})
	if err != nil {
		return Link{}, err
	}
	d.recordAbout(ctx, account, "Made a password link for", forPassword)
	return link, nil
}

func (d Directory) makeLink(ctx context.Context, email string, access store.Access) (Link, error) {
	invitation := store.Invitation{Email: strings.ToLower(email), Access: access,
		InvitedBy: audit.ActorOf(ctx).Who, ExpiresAt: d.Store.Clock.Now().Add(linkLasts)}
	open, err := d.Store.InvitationFor(ctx, invitation.Email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Link{}, err
	}
	if invitation.IsPasswordLink() && open.Role == RoleAdmin && open.ExpiresAt.After(d.Store.Clock.Now()) {
		return Link{}, record.Invalid("email", invitation.Email+" has an open invitation as an admin, which sets a password too. A password link would end it, so withdraw it first.")
	}
	token, err := d.Store.Invite(invitation)
	return Link{invitation, token}, err
}

// Withdrawal is what became of an address's link.
type Withdrawal struct {
	// Withdrawn is false if it had none.
	Withdrawn bool
	// Account is the one that the address has all the same, or nil.
	Account *core.Record
}

// Withdraw ends the invitation or the password link for an address, which its domain then no longer admits.
func (d Directory) Withdraw(ctx context.Context, email string) (w Withdrawal, err error) {
	email = strings.ToLower(email)
	err = d.Store.WithdrawInvitation(email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return w, err
	}
	w.Withdrawn = err == nil
	if w.Withdrawn {
		d.record(ctx, "Withdrew the link for", email, "")
	}
	w.Account, err = d.existing(email)
	return w, err
}

// Offer is an open link, with the account that it is for. A new account is not saved yet.
type Offer struct {
	Link
	Account *core.Record
}

// Offer looks a link up. It is store.ErrNotFound if the link is used, withdrawn or expired, or has nothing to grant.
func (d Directory) Offer(ctx context.Context, token string) (Offer, error) {
	invitation, err := d.Store.Invitation(ctx, token)
	if err != nil {
		return Offer{}, err
	}
	account, err := d.invited(invitation)
	return Offer{Link{invitation, token}, account}, err
}

// Accept uses a link up, and saves its account with a password. A password that is refused leaves the link open.
func (d Directory) Accept(offer Offer, password string) error {
	if err := setPassword(d.App, offer.Account, password); err != nil {
		return err
	}
	if err := d.Store.UseInvitation(offer.Token); err != nil {
		return err
	}
	return d.App.RunInTransaction(func(tx core.App) error {
		if err := tx.Save(offer.Account); err != nil || !offer.Account.IsSuperuser() {
			return err
		}
		// A viewer who becomes an admin keeps only that account.
		former, err := FindOrNew(tx, Viewers, offer.Email)
		if err != nil || former.IsNew() {
			return err
		}
		if err := store.MoveSearches(tx, former.Id, offer.Account.Id); err != nil {
			return err
		}
		return tx.Delete(former)
	})
}

// invited returns the account that an invitation is for, or store.ErrNotFound when there is nothing left to grant.
func (d Directory) invited(invitation store.Invitation) (*core.Record, error) {
	if invitation.Role == RoleAdmin {
		return FindOrNew(d.App, Admins, invitation.Email)
	}
	account, err := d.existing(invitation.Email)
	switch {
	case err != nil:
		return nil, err
	case account == nil && invitation.IsPasswordLink():
		return nil, store.ErrNotFound
	case account == nil:
		return d.newViewer(invitation.Email, invitation.Access)
	case account.IsSuperuser() && !invitation.IsPasswordLink():
		return nil, store.ErrNotFound // a viewer's link must not set the password of someone who is now an admin
	}
	return account, nil
}

// newViewer leaves out the sources that have been deleted since the access was chosen.
func (d Directory) newViewer(email string, access store.Access) (*core.Record, error) {
	if access.Scope.Limited() {
		sources, err := d.App.FindRecordsByIds("sources", access.Scope.SourceIDs())
		if err != nil {
			return nil, err
		}
		var ids []string
		for _, source := range sources {
			ids = append(ids, source.Id)
		}
		access.Scope = store.Only(ids...)
	}
	if access.Scope.Empty() {
		return nil, store.ErrNotFound
	}
	account, err := FindOrNew(d.App, Viewers, email)
	if err != nil {
		return nil, err
	}
	setAccess(account, access)
	return account, nil
}

// BindLinkRules withdraws links in the transaction that adds or deletes an account, whichever door it comes through.
func BindLinkRules(app core.App) {
	// A link for a viewer's new password must not come to set an admin's.
	app.OnRecordCreate(Admins).BindFunc(func(e *core.RecordEvent) error {
		return record.InOneTransaction(e, func(tx core.App) error {
			return store.WithdrawPasswordLink(tx.DB(), e.Record.Email())
		})
	})
	// Someone who is removed cannot come back by their domain, nor by a link that was made for them or by them.
	app.OnRecordDelete(Admins, Viewers).BindFunc(func(e *core.RecordEvent) error {
		return record.InOneTransaction(e, func(tx core.App) error {
			if err := store.Bar(tx.DB(), e.Record.Email()); err != nil || !e.Record.IsSuperuser() {
				return err
			}
			return store.WithdrawLinksBy(tx.DB(), e.Record.Email())
		})
	})
}
