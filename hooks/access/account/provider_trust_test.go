package account_test

import (
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
)

func TestMicrosoftIsTrustedOnlyForOneTenantOrAVerifiedClaim(t *testing.T) {
	const host, path = "https://login.microsoftonline.com/", "/oauth2/v2.0/token"
	for tenant, pinned := range map[string]bool{
		"common": false, "Organizations": false, "consumers": false, "9188040D-6C67-4C5B-B112-36A304B66DAD": false, "..": false, "": false,
		"aaaabbbb-0000-cccc-1111-dddd2222eeee": true, "acme.onmicrosoft.com": true,
	} {
		for claim, verified := range map[string]bool{"": false, "email": false, "any_verified": true, "email_and_xms_edov": true} {
			config := core.OAuth2ProviderConfig{Name: "microsoft", AuthURL: host + "acme.example/authorize", TokenURL: host + tenant + path,
				Extra: map[string]any{"idTokenEmailClaim": claim}}
			if trusted := account.Distrust(config) == ""; trusted != (pinned || verified) {
				t.Errorf("the tenant %q with the claim %q: trusted is %t", tenant, claim, trusted)
			}
		}
	}
	if account.Distrust(core.OAuth2ProviderConfig{Name: "microsoft"}) == "" || account.Distrust(core.OAuth2ProviderConfig{Name: "added-later"}) == "" {
		t.Error("the default settings, or a provider that nobody has checked, are trusted")
	}
}
