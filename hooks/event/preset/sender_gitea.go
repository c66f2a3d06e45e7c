package preset

import (
	"bytes"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		where = "[ in {repository.full_name}][ by {sender.login|pusher.login}]"
		pull  = "ull request #{pull_request.number|issue.number|number}"
		title = where + "[: {pull_request.title}]"
	)
	register(Preset{
		Name: "gitea", Title: "Gitea and Forgejo", SecretLabel: "Secret",
		Group: Development, About: "Code", Aliases: []string{"Codeberg"},
		Setup: []string{
			"In the repository or organisation, open Settings, then Webhooks, and add a Gitea or Forgejo webhook with this URL.",
			"Make up a long secret, and enter it both there and here. Keep the method POST; either content type works.",
			"Choose the events that you want. If this URL is on a private network, add its host to ALLOWED_HOST_LIST under [webhook] in app.ini.",
		},
		Redelivery: "Gitea never retries. Open the webhook's Recent Deliveries and replay only those that failed: a replay has a new id, so it is a new event.",

		oracle:      "the deliveries of a Gitea 1.25 server, tried once",
		unconfirmed: []string{"The names of Forgejo's own headers. Gitea's are read first."},
		check:       giteaSignature(signature{in: inHeader("X-Gitea-Signature", "X-Forgejo-Signature", "X-Gogs-Signature")}),
		copies: []scheme{
			giteaSignature(signature{in: inHeader("X-Hub-Signature-256"), prefix: "sha256="}),
			giteaSignature(signature{in: inHeader("X-Hub-Signature"), prefix: "sha1=", algorithm: hmacSHA1}),
		},
		id:        []field{inHeader("X-Gitea-Delivery", "X-Forgejo-Delivery")},
		eventType: []field{inHeader("X-Gitea-Event", "X-Forgejo-Event"), inBody("action")},
		time:      inBody("comment.updated_at|pull_request.updated_at|issue.updated_at"),

		Wording: wording.New(wording.Table{
			LineKey: giteaLineKey,
			Lines: map[string]string{
				"push":       "{total_commits|commits.#:n commit} pushed to {ref:ref}" + where + "[: {head_commit.message:first}]",
				"push.empty": "Push to {ref:ref}" + where,
				"push.tag":   "Tag {ref:ref} pushed" + where,
				"push.gone":  "Branch or tag {ref:ref} deleted" + where,
				"create":     "{ref_type} {ref:ref} created" + where,
				"delete":     "{ref_type} {ref:ref} deleted" + where,
				"fork":       "Repository {forkee.full_name} forked[ to {repository.full_name}]",

				"pull_request.synchronized":     "P" + pull + " updated" + title,
				"pull_request.review_requested": "Review requested for p" + pull + title,
				"pull_request.*":                "P" + pull + " {@verb}" + title,
				"pull_request_approved.*":       "P" + pull + " approved" + title,
				"pull_request_rejected.*":       "Changes requested on p" + pull + title,
				"pull_request_comment.reviewed": "P" + pull + " reviewed" + title,
				"pull_request_comment.*":        "Comment {@verb} on p" + pull + where + "[: {comment.body}]",

				"issues.*":        "Issue #{issue.number} {@verb}" + where + "[: {issue.title}]",
				"issue_comment.*": "Comment {@verb} on issue #{issue.number}" + where + "[: {comment.body}]",
				"release.*":       "Release {release.name|release.tag_name} {@verb}" + where,
				"repository.*":    "Repository {repository.full_name} {@verb}[ by {sender.login}]",
				"wiki.*":          "Wiki page {page} {@verb}" + where,
				"package.*":       "Package {package.name}[ {package.version}] {@verb}[ by {sender.login}]",
				"workflow_run.*":  "Workflow {workflow_run.display_title|workflow_run.path} {workflow_run.conclusion|workflow_run.status:verb}[ in {repository.full_name}]",
				"workflow_job.*":  "Job {workflow_job.name} {workflow_job.conclusion|workflow_job.status:verb}[ in {repository.full_name}]",
				"status.*":        "Check {context} {state:verb}[ for commit {sha:sha}][ in {repository.full_name}]",
				"*":               "{@type} in {repository.full_name}",
			},
			KeyFacts: [][2]string{
				{"Repository", "repository.full_name"}, {"By", "sender.login"}, {"Number", "pull_request.number|issue.number"},
				{"Title", "pull_request.title|issue.title|release.name"}, {"Comment", "comment.body|review.content"},
				{"Branch or tag", "ref|pull_request.head.ref|release.tag_name"}, {"Latest commit", "head_commit.message"},
				{"Link", "comment.html_url|pull_request.html_url|issue.html_url|release.html_url|compare_url"},
			},
			References: [][2]string{
				{"pull request number", "pull_request.number"},
				{"pull request", "pull_request.html_url|issue.pull_request.html_url"},
				{"issue number?issues.*", "issue.number"}, {"issue", "issue.html_url"}, {"release", "release.html_url"},
				{"commit", "head_commit.id|pull_request.head.sha|workflow_run.head_sha|sha"}, {"repository", "repository.full_name"},
			},
			IsNoise:  func(key string) bool { return key != "html_url" && (strings.HasSuffix(key, "_url") || key == "url") },
			Problems: []string{"*failure", "status.error"},
		}),
	})
}

// giteaSignature covers the JSON, also where a form wraps it. A form with any other field would have an unsigned part.
func giteaSignature(ofBody signature) scheme {
	ofForm := ofBody
	ofForm.text = "{form:payload}"
	return either{then: ofForm, otherwise: ofBody, when: func(r Request) bool {
		return bytes.HasPrefix(r.Body, []byte("payload=")) && !bytes.Contains(r.Body, []byte("&"))
	}}
}

func giteaLineKey(eventType string, body payload.Object) string {
	family, _, _ := strings.Cut(eventType, ".")
	switch {
	case eventType == "push" && body.Text("after") != "" && strings.Trim(body.Text("after"), "0") == "":
		return "push.gone"
	case eventType == "push" && strings.HasPrefix(body.Text("ref"), "refs/tags/"):
		return "push.tag"
	case eventType == "push" && !body.Get("commits.0").Exists():
		return "push.empty"
	case eventType == "pull_request.closed" && body.Get("pull_request.merged").Bool():
		return "pull_request.merged"
	case family == "issue_comment" && body.Get("is_pull").Bool():
		return "pull_request" + strings.TrimPrefix(eventType, "issue")
	case family == "status":
		return "status." + body.Text("state")
	case family == "workflow_run", family == "workflow_job":
		return family + "." + body.Text("workflow_run.conclusion|workflow_job.conclusion|action")
	}
	return eventType
}
