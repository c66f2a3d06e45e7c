package wording

import (
	"onceover/hooks/event/payload"
)

// Bitbucket words that sender's events.
func Bitbucket() Wording {
	const (
		in     = "[ in {repository.full_name}]"
		by     = "[ by {actor.display_name}]"
		ref    = "{push.changes.0.new.name|push.changes.0.old.name}"
		pull   = "Pull request #{pullrequest.id}"
		title  = in + by + "[: {pullrequest.title}]"
		status = "Build {commit_status.name} reported[: {commit_status.state:words}]" + in
	)
	return Wording{
		lineKey: bitbucketLineKey,
		lines: map[string]string{
			"push": "{push.changes.0.commits.#:n commit} pushed to " + ref + in +
				by + "[: {push.changes.0.new.target.message:first}]",
			"push.truncated": "More than {push.changes.0.commits.#:n commit} pushed to " + ref + in + by,
			"push.branch.*":  "Branch " + ref + " {@verb}" + in + by,
			"push.tag.*":     "Tag " + ref + " {@verb}" + in + by,

			"pullrequest:created":         pull + " opened" + title,
			"pullrequest:fulfilled":       pull + " merged" + title,
			"pullrequest:rejected":        pull + " declined" + title,
			"pullrequest:comment_created": "Comment on pull request #{pullrequest.id}" + in + by + "[: {comment.content.raw}]",
			"pullrequest:*":               pull + " {@verb}" + title,
			"issue:*":                     "Issue #{issue.id} {@verb}" + in + by + "[: {issue.title}]",

			"build.failed":               status,
			"repo:commit_status_created": status,
			"repo:commit_status_updated": status,

			"*": "{@type} in {repository.full_name}" + by,
		},
		problems: []string{"build.failed"},
		keyFacts: []labelled{
			{"Repository", "repository.full_name"}, {"By", "actor.display_name"},
			{"Number", "pullrequest.id|issue.id"}, {"Title", "pullrequest.title|issue.title"},
			{"Comment", "comment.content.raw"}, {"Branch or tag", "push.changes.0.new.name|pullrequest.source.branch.name"},
			{"Latest commit", "push.changes.0.new.target.message"},
			{"State", "pullrequest.state|issue.state|commit_status.state"},
			{"Link", "pullrequest.links.html.href|issue.links.html.href|push.changes.0.links.html.href"},
		},
		references: declare([]labelled{
			{"pull request number", "pullrequest.id"}, {"pull request", "pullrequest.links.html.href"},
			{"issue number", "issue.id"}, {"issue", "issue.links.html.href"},
			{"commit", "push.changes.0.new.target.hash|commit_status.commit.hash"}, {"repository", "repository.full_name"},
		}),
		isNoise: func(key string) bool { return key == "links" || key == "rendered" },
	}
}

func bitbucketLineKey(eventType string, body payload.Object) string {
	if body.Text("commit_status.state") == "FAILED" {
		return "build.failed"
	}
	if eventType != "repo:push" {
		return eventType
	}
	change := payload.Index(body.Get("push.changes.0"))
	ref := "refs/heads/"
	if change.Text("new.type|old.type") == "tag" {
		ref = "refs/tags/"
	}
	key := pushLineKey(ref, change.Get("created").Bool(), change.Get("closed").Bool(), change.Text("commits.#"))
	if key == "push" && change.Get("truncated").Bool() {
		return "push.truncated"
	}
	return key
}
