package preset

import (
	"cmp"
	"net/http"
	"strings"

	"onceover/hooks/wording"
)

func gitlab() *Preset {
	return &Preset{
		Name: "gitlab", Title: "GitLab", SecretLabel: "Secret token",
		Setup: []string{
			"In the project or group, open Settings, then Webhooks, and add a webhook with this URL.",
			"Make up a long secret token, and enter it both there and here. Or paste GitLab's signing token, which starts with whsec_.",
			"Choose the triggers that you want, save, and press Test.",
		},
		Redelivery: "GitLab does not retry, and turns a webhook off after four failures in a row. Check that it is on, and within 2 days resend each failed request from its Recent events.",
		verify:     verifyGitLab,
		read:       single(identifyGitLab),
		Wording:    wording.GitLab(),
	}
}

func verifyGitLab(r Request, o Options, secret string) *Refusal {
	token := r.Header.Get("X-Gitlab-Token")
	switch {
	case sameToken(token, secret):
		return nil
	case strings.HasPrefix(secret, "whsec_") && r.Header.Get("Webhook-Signature") != "":
		return verifyStandard(r, o, secret)
	case token == "":
		return refuse(http.StatusUnauthorized, KindToken, "the X-Gitlab-Token header is missing; enter this source's secret as the webhook's secret token in GitLab")
	}
	return wrongToken()
}

// identifyGitLab does not take X-Gitlab-Event-UUID, which distinct events can
// share. Before 17.4 GitLab sends no other id, so those events get a hash.
func identifyGitLab(it item) Event {
	return Event{
		ID:         cmp.Or(it.header.Get("Webhook-Id"), it.header.Get("Idempotency-Key")),
		Type:       cmp.Or(it.header.Get("X-Gitlab-Event"), it.body.Text("object_kind")),
		HappenedAt: it.body.Time("object_attributes.updated_at|object_attributes.finished_at|build_finished_at|status_changed_at"),
	}
}
