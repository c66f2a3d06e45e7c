package tests

import (
	"html"
	"regexp"
	"testing"

	"onceover/tests/harness"
)

// linkTo returns a page's first link that starts with prefix.
func linkTo(t *testing.T, page harness.Reply, prefix string) string {
	t.Helper()
	found := regexp.MustCompile(`(?:href|action)="(` + regexp.QuoteMeta(prefix) + `[^"]*)"`).FindStringSubmatch(page.Body)
	if found == nil {
		t.Fatalf("no link to %s in:\n%s", prefix, page.Body)
	}
	return html.UnescapeString(found[1])
}
