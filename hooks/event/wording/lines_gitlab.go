package wording

import (
	"cmp"
	"strings"

	"onceover/hooks/event/payload"
)

// GitLab words that sender's events.
func GitLab() Wording {
	const (
		in      = "[ in {project.path_with_namespace|project_name}]"
		by      = "[ by {user.name|user_name}]"
		title   = "[: {object_attributes.title}]"
		comment = in + by + "[: {object_attributes.note}]"
	)
	return Wording{
		lineKey: gitlabLineKey,
		lines: map[string]string{
			"push":          "{total_commits_count|commits.#:n commit} pushed to {ref:ref}" + in + by,
			"push.branch.*": "Branch {ref:ref} {@verb}" + in + by,
			"push.tag.*":    "Tag {ref:ref} {@verb}" + in + by,

			"issue.*":         "Issue #{object_attributes.iid} {@verb}" + in + by + title,
			"work_item.*":     "Work item #{object_attributes.iid} {@verb}" + in + by + title,
			"merge_request.*": "Merge request !{object_attributes.iid} {@verb}" + in + by + title,
			"wiki_page.*":     "Wiki page {@verb}" + in + by + title,

			"note.Commit":       "Comment on commit {commit.id:sha}" + comment,
			"note.Issue":        "Comment on issue #{issue.iid}" + comment,
			"note.MergeRequest": "Comment on merge request !{merge_request.iid}" + comment,
			"note.*":            "Comment" + comment,

			"pipeline.*":     "Pipeline {object_attributes.status:verb}[ on {object_attributes.ref}]" + in,
			"build.*":        "Job {build_name} {build_status:verb}[ on {ref}]" + in,
			"deployment.*":   "Deployment to {environment} {status:verb}" + in,
			"release.*":      "Release {name|tag} {@verb}" + in,
			"feature_flag.*": "Feature flag {object_attributes.name} changed" + in + by,

			"user_add_to_group":      "Member {user_name} added to {group_name}[ as {group_access}]",
			"user_remove_from_group": "Member {user_name} removed from {group_name}",

			"*": "{@type} in {project.path_with_namespace}" + by,
		},
		problems: []string{"*.failed"},
		keyFacts: []labelled{
			{"Project", "project.path_with_namespace"}, {"By", "user.name|user_name"},
			{"Action", "object_attributes.action"}, {"Number", "object_attributes.iid"},
			{"Title", "object_attributes.title|merge_request.title|issue.title|commit.title"}, {"Comment", "object_attributes.note"},
			{"Branch or tag", "ref|object_attributes.ref|object_attributes.source_branch"}, {"Commits", "total_commits_count"},
			{"State", "object_attributes.state|object_attributes.status|build_status|status"}, {"Link", "object_attributes.url"},
		},
		references: declare([]labelled{
			{"merge request number?", "object_attributes.iid"}, {"merge request?", "object_attributes.url"},
			{"merge request", "merge_request.url"},
			{"issue number?", "object_attributes.iid"}, {"issue?", "object_attributes.url"},
			{"issue", "issue.url"}, {"page?wiki_page*", "object_attributes.url"},
			{"commit", "checkout_sha|object_attributes.last_commit.id|object_attributes.sha|sha|commit.id"}, {"project", "project.path_with_namespace"},
		}),
	}
}

func gitlabLineKey(_ string, body payload.Object) string {
	switch kind := body.Text("object_kind"); kind {
	case "push", "tag_push":
		return pushLineKey(body.Text("ref"), isZeroHash(body.Text("before")),
			isZeroHash(body.Text("after")), body.Text("total_commits_count|commits.#"))
	case "":
		return body.Text("event_name")
	case "note":
		return "note." + body.Text("object_attributes.noteable_type")
	case "pipeline", "build", "deployment":
		return kind + "." + cmp.Or(body.Text("object_attributes.status|build_status|status"), "updated")
	default:
		return kind + "." + cmp.Or(body.Text("object_attributes.action|action|object_attributes.state"), "updated")
	}
}

// isZeroHash recognises what Git puts for the commit of a branch that does not exist.
func isZeroHash(hash string) bool {
	return hash != "" && strings.Trim(hash, "0") == ""
}
