package tests

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func TestAMistakenCommandNamesTheCauseAndMakesNoDataFolder(t *testing.T) {
	t.Parallel()
	const inbox = "http://127.0.0.1:1"
	for line, want := range map[string]string{
		"token create x --scope read":    "there is no inbox in pb_data",
		"token list":                     "there is no inbox in pb_data",
		"serv":                           "Did you mean",
		"--verbose":                      "unknown flag",
		"serve --port 80":                "onceover serve --help",
		"help nothing":                   "unknown command",
		"migrate sideways":               "unknown command",
		"superuser add":                  "unknown command",
		"superuser create a@example.com": "EMAIL PASSWORD",
		"superuser delete a@example.com": "there is no inbox in pb_data",
		"send stripe":                    "--to is missing",
		"check":                          "pb_data:",
		"export " + inbox:                "give a token",
		"export " + inbox + " --token t": "no answer from",
		"apply " + inbox:                 "apply URL FILE",
		"apply " + inbox + " missing.yaml --token t": "missing.yaml",
		"token make": "unknown command",
		"listen " + inbox + " --source a --to localhost:1":                    "give a token",
		"listen " + inbox + " --token t --to ftp://x":                         "--to must start with http",
		"listen " + inbox + " --token t --to localhost:1 --since ages":        "--since must be a period",
		"listen " + inbox + " --token t --to localhost:1 --state cursor.json": "no answer from",
		"send stripe nothing --to localhost:1":                                "there are: invoice.paid",
		"send strip --to localhost:1":                                         "must be a preset",
		"send stripe --secret s --to localhost:1":                             "no answer from",
	} {
		_, dir := commandExpect(t, nil, strings.Fields(line), 1, want)
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Errorf("%s left %v", line, files)
		}
	}
	commandExpect(t, []string{"PORT=tcp://app:3000"}, []string{"send", "stripe", "--list"}, 0, "charge.refunded")
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	t.Parallel()
	listed := regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	paths := [][]string{nil}
	for i := 0; i < len(paths); i++ {
		help, dir := commandExpect(t, []string{"PORT=eighty"}, append(paths[i], "--help"), 0, "Usage:")
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Errorf("%v left %v", paths[i], files)
		}
		_, commands, hasCommands := strings.Cut(help, "Available Commands:")
		if !hasCommands && !strings.Contains(help, "Examples:") {
			t.Errorf("%v has no example:\n%s", paths[i], help)
		}
		for _, match := range listed.FindAllStringSubmatch(commands, -1) {
			paths = append(paths, slices.Concat(paths[i], match[1:]))
		}
	}
	if len(paths) < 20 {
		t.Errorf("found only %v", paths)
	}
	commandExpect(t, nil, []string{"help", "token", "create"}, 0, "--expires string")
}

// An empty folder is one that was made for the purpose, such as a container's volume.
func TestATokenCanBeMadeBeforeTheFirstStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	token, _ := commandExpect(t, nil, []string{"token", "create", "first", "--scope", "read", "--dir", dir}, 0)
	harness.StartIn(t, dir).Stream(strings.TrimSpace(token), "").Expect(http.StatusOK, `{"events":[],"next":"`)
}
