package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// ExpectGenerated fails the test unless a section of a page under docs/ is this text. With ONCEOVER_TEST_UPDATE it
// writes the text there instead.
func ExpectGenerated(t testing.TB, page, name, text string) {
	t.Helper()
	path := filepath.Join(Root(), "docs", page)
	file, err := os.ReadFile(path)
	section := regexp.MustCompile(`(?s)<!-- generated: ` + name + ` -->.*?<!-- end -->`)
	if err != nil || !section.Match(file) {
		t.Fatalf("docs/%s has no section %q: %v", page, name, err)
	}
	want := section.ReplaceAllLiteralString(string(file), "<!-- generated: "+name+" -->\n"+text+"<!-- end -->")
	if want == string(file) {
		return
	}
	if os.Getenv("ONCEOVER_TEST_UPDATE") == "" {
		t.Fatalf("docs/%s is out of date; run this test with ONCEOVER_TEST_UPDATE=1", page)
	}
	if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
		t.Fatal(err)
	}
}
