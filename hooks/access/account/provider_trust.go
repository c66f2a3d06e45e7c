package account

import (
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/auth"
)

// verifying are the providers of which PocketBase passes on an address only if the provider marks it as verified.
// Of any other it passes on none, or whichever the person's profile has. Check this list against its
// tools/auth when you upgrade it.
var verifying = []string{
	auth.NameApple, auth.NameBitbucket, auth.NameDiscord, auth.NameGitea, auth.NameGithub, auth.NameGitlab,
	auth.NameGoogle, auth.NameKakao, auth.NameLivechat, auth.NameMonday, auth.NamePatreon, auth.NameTwitter,
	auth.NameWakatime, auth.NameOIDC, auth.NameOIDC + "2", auth.NameOIDC + "3",
	auth.NameMailcow, // the admin's own mail server, where the account is the mailbox
}

// Distrust says why a provider's word for someone's address is not taken, or returns "" if it is.
func Distrust(config core.OAuth2ProviderConfig) string {
	switch {
	case slices.Contains(verifying, config.Name):
		return ""
	case config.Name != auth.NameMicrosoft:
		return "This provider does not say whether an address is verified, so it cannot tell Onceover who someone is."
	case asksForVerifiedAddress(config), pinsTenant(config.TokenURL):
		return ""
	}
	return "Any Microsoft tenant can give its users any address. In the dashboard's options for this provider, an admin must " +
		"put your tenant's id in place of “common” in its URLs, or choose a verified e-mail claim."
}

func asksForVerifiedAddress(microsoft core.OAuth2ProviderConfig) bool {
	claim, _ := microsoft.Extra["idTokenEmailClaim"].(string)
	return slices.Contains([]string{"any_verified", "verified_primary_email", "email_and_xms_edov"}, claim)
}

// personalAccounts is the tenant that anyone can join.
const personalAccounts = "9188040d-6c67-4c5b-b112-36a304b66dad"

// pinsTenant goes by the URL that the server calls. A person can edit the one that their browser is sent to.
func pinsTenant(tokenURL string) bool {
	u, err := url.Parse(tokenURL)
	if err != nil {
		return false
	}
	tenant, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if id, err := uuid.Parse(tenant); err == nil {
		return id.String() != personalAccounts
	}
	return strings.Contains(strings.Trim(tenant, "."), ".") // a domain, which common and organizations are not
}

// dropUntrustedAddress refuses a sign-in that would rest on an address which the provider has not verified.
// Someone who is tied to their account by the provider's own id for them, or by a session, needs none.
func dropUntrustedAddress(e *core.RecordAuthWithOAuth2RequestEvent) error {
	config, _ := e.Collection.OAuth2.GetProviderConfig(e.ProviderName) // the sign-in has just used it
	why := Distrust(config)
	if why == "" {
		return nil
	}
	e.OAuth2User.Email = ""
	if e.Record == nil {
		return notAdmitted(why)
	}
	links, err := e.App.FindAllExternalAuthsByRecord(e.Record)
	if err != nil {
		return err
	}
	linked := slices.ContainsFunc(links, func(link *core.ExternalAuth) bool {
		return link.Provider() == e.ProviderName && link.ProviderId() == e.OAuth2User.Id
	})
	if linked || e.Auth == e.Record {
		return nil
	}
	return notAdmitted(why)
}
