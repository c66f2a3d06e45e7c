package hooks

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryPackageIsInTheLayoutAndImportsOnlyFromAbove(t *testing.T) {
	_, layout, _ := strings.Cut(readFile(t, "../docs/architecture.md"), "\n## Layout\n")
	layout, _, _ = strings.Cut(layout, "\n## ")
	rowOf, folder := map[string]int{}, regexp.MustCompile("`([a-z_/]+?)/?`")
	for i, line := range strings.Split(layout, "\n") {
		if row, isRow := strings.CutPrefix(line, "| "); isRow {
			first, _, _ := strings.Cut(row, "|")
			for _, match := range folder.FindAllStringSubmatch(first, -1) {
				rowOf[match[1]] = i
			}
		}
	}
	lint := readFile(t, "../.golangci.yml")
	dirs, _ := filepath.Glob("*") // the pattern is valid
	for _, dir := range dirs {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			continue // not a package
		}
		name := "hooks/" + dir
		if rowOf[name] == 0 || !strings.Contains(lint, "**/"+name+"/*.go") {
			t.Errorf("%s needs a row in docs/architecture.md and a depguard rule in .golangci.yml", name)
		}
		for _, path := range pkg.Imports {
			if ours, ok := strings.CutPrefix(path, "onceover/"); ok && (rowOf[ours] == 0 || rowOf[ours] > rowOf[name]) {
				t.Errorf("%s imports %s, which is not above it in the layout", name, ours)
			}
		}
	}
}

func TestTheTourNamesFunctionsThatExist(t *testing.T) {
	stop := regexp.MustCompile("`(\\w+)`(?: and `(\\w+)`)? in `(?:hooks/)?([a-z_/]+\\.go)`")
	tour, _, _ := strings.Cut(readFile(t, "../docs/architecture.md"), "\n## Layout\n")
	stops := stop.FindAllStringSubmatch(tour, -1)
	if len(stops) < 10 {
		t.Fatalf("found only %d stops in the tour", len(stops))
	}
	for _, s := range stops {
		for _, name := range s[1:3] {
			if name != "" && !regexp.MustCompile(`(?m)^func (\(.*?\) )?`+name+`\(`).MatchString(readFile(t, s[3])) {
				t.Errorf("docs/architecture.md names %s in %s, which has no such function", name, s[3])
			}
		}
	}
}
