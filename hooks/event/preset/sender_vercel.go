package preset

import "onceover/hooks/event/wording"

func init() {
	const (
		deployment = "Deployment[ of {deployment.name|name}][ to {target}]"
		message    = "deployment.meta.githubCommitMessage|deployment.meta.gitlabCommitMessage|deployment.meta.bitbucketCommitMessage"
		commit     = "deployment.meta.githubCommitSha|deployment.meta.gitlabCommitSha|deployment.meta.bitbucketCommitSha"
		change     = "[: {" + message + ":first}]"
	)
	register(Preset{
		Name: "vercel", Title: "Vercel", SecretLabel: "Webhook secret",
		Group: Development, About: "Deployments",
		Setup: []string{
			"In your Vercel team, open Settings, then Webhooks, choose the events and projects, and enter this URL.",
			"Copy the secret, which is shown only once, and paste it here. For an integration's webhook, paste its client secret.",
		},
		Redelivery: "Vercel retries for up to 24 hours. After that, look in the project's list of deployments.",

		unconfirmed: []string{"That `id` is the same on a retry, and how long Vercel retries."},
		check:       signature{in: inHeader("X-Vercel-Signature"), algorithm: hmacSHA1},
		id:          []field{inBody("id")},
		eventType:   []field{inBody("type")},
		time:        inBody("createdAt"),

		Wording: wording.New(wording.Table{
			Subjects: "payload",
			Lines: map[string]string{
				"deployment.created":          deployment + " started" + change,
				"deployment.ready":            deployment + " is built" + change,
				"deployment.cleanup":          deployment + " removed",
				"deployment.*":                deployment + " {@verb}" + change,
				"project.*":                   "Project {project.name|project.id} {@verb}",
				"domain.*":                    "Domain {domain.name} {@verb}",
				"firewall.attack":             "The firewall detected an attack[ on {projectSlug|projectId}]",
				"integration-configuration.*": "Integration {@verb}",
			},
			KeyFacts: [][2]string{
				{"Project", "deployment.name|project.name|name"},
				{"Target", "target"}, {"Address", "deployment.url|url|domain.name"},
				{"Branch", "deployment.meta.githubCommitRef|deployment.meta.gitlabCommitRef|deployment.meta.bitbucketCommitRef"}, {"Latest commit", message}, {"Link", "links.deployment"},
			},
			References: [][2]string{
				{"deployment", "deployment.id"}, {"commit", commit}, {"domain", "domain.name"}, {"project", "project.id|projectId"},
			},
			Problems: []string{"*.error", "*failed", "firewall.attack"},
		}),
	})
}
