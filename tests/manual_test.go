package tests

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"onceover/hooks"
	"onceover/tests/harness"
)

// filesEnding returns the project's files with an ending, by their paths.
func filesEnding(t *testing.T, ending string) map[string]string {
	files, project := map[string]string{}, os.DirFS(harness.Root())
	noError(t, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "bin" || name == "dist" || name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ending) {
			var text []byte
			text, err = fs.ReadFile(project, name)
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func TestTheManualsLinksTestsAndVariablesAreReal(t *testing.T) {
	t.Parallel()
	pages, anchors := filesEnding(t, ".md"), map[string]bool{}
	for name, text := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
			words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[name+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}
	for name, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := fs.Stat(os.DirFS(harness.Root()), target); err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s has a broken link: %s", name, link[0])
			}
		}
	}

	var code strings.Builder
	for _, text := range filesEnding(t, ".go") {
		code.WriteString(text)
	}
	for _, test := range regexp.MustCompile(`Test[A-Z]\w+`).FindAllString(pages["docs/contributing.md"], -1) {
		if !strings.Contains(code.String(), "func "+test+"(") {
			t.Errorf("there is no %s", test)
		}
	}
	for _, variable := range regexp.MustCompile(`env:"(\w+)`).FindAllStringSubmatch(code.String(), -1) {
		if !strings.Contains(pages["docs/reference/configuration.md"], "`"+variable[1]+"`") {
			t.Errorf("%s is not in the manual", variable[1])
		}
	}
}

func TestTheManualListsEveryCommand(t *testing.T) {
	t.Parallel()
	app := pocketbase.NewWithConfig(pocketbase.Config{DefaultDataDir: t.TempDir()})
	hooks.Register(app, hooks.Config{})
	var table strings.Builder
	table.WriteString("| `onceover` | Does | Flags |\n|---|---|---|\n")
	var list func(*cobra.Command)
	list = func(c *cobra.Command) {
		for _, sub := range c.Commands() {
			list(sub)
		}
		if c.HasSubCommands() {
			return
		}
		var flags []string
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Name != "token" && f.Name != "json" {
				flags = append(flags, "`--"+f.Name+"`")
			}
		})
		use := strings.TrimPrefix(c.Parent().CommandPath()+" "+c.Use, "onceover ")
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", use, c.Short, strings.Join(flags, " "))
	}
	list(app.RootCmd)
	harness.ExpectGenerated(t, "reference/commands.md", "commands", table.String())
}
