package wording

import (
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// GitHub words that sender's events.
func GitHub() Wording {
	const (
		in   = "[ in {repository.full_name}]"
		by   = "[ by {sender.login|pusher.name}]"
		pull = "ull request[ #{pull_request.number|number}]"
	)
	return Wording{
		lineKey: githubLineKey,
		lines: map[string]string{
			"ping": "GitHub tested the connection[ for {repository.full_name|organization.login}]",

			"push":             "{commits.#:n commit} pushed to {ref:ref}" + in + by + "[: {head_commit.message:first}]",
			"push.branch.*":    "Branch {ref:ref} {@verb}" + in + by,
			"push.tag.*":       "Tag {ref:ref} {@verb}" + in + by,
			"create":           "{ref_type} {ref} created" + in + by,
			"delete":           "{ref_type} {ref} deleted" + in + by,
			"commit_comment.*": "Comment {@verb} on commit {comment.commit_id:sha}" + in + by + "[: {comment.body}]",

			"pull_request.*":                "P" + pull + " {@verb}" + in + by + "[: {pull_request.title}]",
			"pull_request.review_requested": "Review requested for p" + pull + in + by + "[: {pull_request.title}]",
			"pull_request_review.*":         "Review of p" + pull + " {@verb}" + in + by + "[: {review.state:words}]",
			"pull_request_review_comment.*": "Review comment {@verb} on p" + pull + in + by + "[: {comment.body}]",
			"pull_request_comment.*":        "Comment {@verb} on pull request #{issue.number}" + in + by + "[: {comment.body}]",

			"issues.*":             "Issue[ #{issue.number}] {@verb}" + in + by + "[: {issue.title}]",
			"issue_comment.*":      "Comment {@verb} on issue #{issue.number}" + in + by + "[: {comment.body}]",
			"discussion.*":         "Discussion[ #{discussion.number}] {@verb}" + in + by + "[: {discussion.title}]",
			"discussion_comment.*": "Comment {@verb} on discussion #{discussion.number}" + in + by + "[: {comment.body}]",

			"release.released": "Release {release.name|release.tag_name} is out" + in,
			"release.*":        "Release {release.name|release.tag_name} {@verb}" + in + by,

			"workflow_run.*":      "Workflow {workflow_run.name} {workflow_run.conclusion|workflow_run.status:verb}[ on {workflow_run.head_branch}]" + in,
			"workflow_job.*":      "Job {workflow_job.name} {workflow_job.conclusion|workflow_job.status:verb}" + in,
			"check_run.*":         "Check {check_run.name} {check_run.conclusion|check_run.status:verb}" + in,
			"check_suite.*":       "Checks {check_suite.conclusion|check_suite.status:verb}[ on {check_suite.head_branch}]" + in,
			"status":              "Check {context} {state:verb}[ for commit {sha:sha}]" + in,
			"deployment.*":        "Deployment to {deployment.environment} {@verb}" + in + by,
			"deployment_status.*": "Deployment to {deployment.environment} {deployment_status.state:verb}" + in,

			"gollum":             "Wiki page {pages.0.title} {pages.0.action:verb}" + in + by,
			"public":             "Repository {repository.full_name} made public" + by,
			"star.created":       "Repository {repository.full_name} starred" + by,
			"star.deleted":       "Star removed from {repository.full_name}" + by,
			"watch.started":      "Repository {repository.full_name} starred" + by,
			"fork":               "Repository {repository.full_name} forked[ to {forkee.full_name}]",
			"repository.*":       "Repository {repository.full_name} {@verb}" + by,
			"member.*":           "Collaborator {member.login} {@verb}" + in + by,
			"installation.*":     "App installation {@verb}[ for {installation.account.login}]" + by,
			"dependabot_alert.*": "Security alert {@verb}" + in + "[: {alert.security_advisory.summary}]",

			"*": "{@type} in {repository.full_name|organization.login}" + by,
		},
		problems: []string{"*.failed", "dependabot_alert.created",
			"secret_scanning_alert.created", "code_scanning_alert.created"},
		keyFacts: []labelled{
			{"Repository", "repository.full_name"}, {"By", "sender.login"}, {"Action", "action"},
			{"Number", "pull_request.number|issue.number|discussion.number"},
			{"Title", "pull_request.title|issue.title|discussion.title|release.name|workflow_run.name"}, {"Comment", "comment.body|review.body"},
			{"Branch or tag", "ref|pull_request.head.ref|release.tag_name|workflow_run.head_branch"}, {"Latest commit", "head_commit.message"},
			{"State", "workflow_run.conclusion|pull_request.state|issue.state"},
			{"Link", "comment.html_url|pull_request.html_url|issue.html_url|release.html_url|workflow_run.html_url|compare"},
		},
		references: declare([]labelled{
			{"pull request number", "pull_request.number"},
			{"pull request", "pull_request.html_url|issue.pull_request.html_url"},
			{"issue number?issues.*", "issue.number"}, {"issue", "issue.html_url"}, {"release", "release.html_url"},
			{"commit", "head_commit.id|pull_request.head.sha|workflow_run.head_sha|workflow_job.head_sha|check_run.head_sha|check_suite.head_sha|deployment.sha|sha"},
			{"repository", "repository.full_name"},
		}),
		isNoise: func(key string) bool {
			return key != "html_url" && (strings.HasSuffix(key, "_url") || key == "url" || key == "_links" || key == "node_id")
		},
	}
}

func githubLineKey(eventType string, body payload.Object) string {
	switch {
	case eventType == "push":
		return pushLineKey(body.Text("ref"), body.Get("created").Bool(), body.Get("deleted").Bool(), body.Text("commits.#"))
	case eventType == "pull_request.closed" && body.Get("pull_request.merged").Type == gjson.True:
		return "pull_request.merged"
	case strings.HasPrefix(eventType, "issue_comment.") && body.Get("issue.pull_request").IsObject():
		return "pull_request" + strings.TrimPrefix(eventType, "issue")
	case strings.HasSuffix(eventType, ".completed") && body.Text("workflow_run.conclusion|workflow_job.conclusion|check_run.conclusion|check_suite.conclusion") == "failure":
		return strings.TrimSuffix(eventType, "completed") + "failed"
	}
	return eventType
}

// pushLineKey tells new commits from a branch or tag that was created or deleted, which are all sent as a push.
func pushLineKey(ref string, created, deleted bool, commits string) string {
	tag := strings.HasPrefix(ref, "refs/tags/")
	switch {
	case tag && deleted:
		return "push.tag.deleted"
	case tag:
		return "push.tag.pushed"
	case deleted:
		return "push.branch.deleted"
	case commits != "0" && commits != "":
		return "push"
	case created:
		return "push.branch.created"
	}
	return "push.branch.updated"
}
