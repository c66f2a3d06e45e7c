package harness

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// NewToken makes a token with the command, beside the running inbox.
func (in *Inbox) NewToken(name, scope string, flags ...string) string {
	in.t.Helper()
	var problems strings.Builder
	command := Command(nil, append([]string{"token", "create", name, "--scope", scope, "--dir", in.Dir}, flags...)...)
	command.Stderr = &problems
	out, err := command.Output()
	if err != nil || len(strings.Fields(string(out))) != 1 {
		in.t.Fatalf("token create: %v\n%s%s", err, out, &problems)
	}
	return strings.TrimSpace(string(out))
}

// With makes a request with a token and a JSON body.
func (in *Inbox) With(token, method, path, body string) Reply {
	in.t.Helper()
	return Must(in.t, Do(nil, method, in.URL()+path, body, "Authorization", "Bearer "+token, "Content-Type", "application/json"))
}

// Stream reads a page of the stream.
func (in *Inbox) Stream(token, query string) Reply {
	in.t.Helper()
	return in.With(token, http.MethodGet, "/stream?"+query, "")
}

// Listen starts `onceover listen`, and waits until it is connected. What is written to keys is typed into it.
func Listen(t testing.TB, env []string, args ...string) (p *Process, keys io.Writer) {
	t.Helper()
	command := Command(env, append([]string{"listen"}, args...)...)
	keys, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	p = Begin(t, command)
	p.Await("Ctrl+C")
	return p, keys
}

// Await waits until the process has printed a text.
func (p *Process) Await(text string) {
	p.t.Helper()
	Eventually(p.t, "the process prints "+text, func() bool {
		exited, printed := p.Exited(), strings.Contains(p.Output(), text)
		if exited && !printed {
			p.t.Fatalf("the process ended without printing %q", text)
		}
		return printed
	})
}

// ExitCode waits for the process to end by itself.
func (p *Process) ExitCode() int {
	p.t.Helper()
	Eventually(p.t, "the process exits", p.Exited)
	return p.command.ProcessState.ExitCode()
}

// Run runs a line of a shell in which onceover is the binary, against this inbox. It returns all that was printed.
func (in *Inbox) Run(token, line string) (output string, exitCode int) {
	in.t.Helper()
	binary := Command(nil)
	shell := exec.Command("sh", "-c", `binary=$0; onceover() { "$binary" "$@"; }; `+line, binary.Path)
	shell.Dir = in.t.TempDir()
	shell.Env = append(binary.Env, "ONCEOVER_URL="+in.URL(), "ONCEOVER_TOKEN="+token, "TZ=UTC")
	printed, _ := shell.CombinedOutput() // the exit code tells
	return string(printed), shell.ProcessState.ExitCode()
}
