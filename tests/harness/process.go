package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var listening = regexp.MustCompile(`listening(?:=|":")[^\s"]*:(\d+)`)

var crashed = regexp.MustCompile(`(?m)^(fatal error|panic|runtime|SIG[A-Z]+):`)

// Process is one run of the binary that listens on loopback.
type Process struct {
	// Addr is the host and port at which it answers.
	Addr string

	t       testing.TB
	command *exec.Cmd
	exited  chan struct{}
	output  lockedBuffer
}

// Launch starts a command and waits until it logs listening=ADDR. The process
// is killed when the test ends, and its output shown if the test failed.
func Launch(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := Begin(t, command)
	Eventually(t, "the process listens", func() bool {
		if match := listening.FindStringSubmatch(p.Output()); match != nil {
			p.Addr = "127.0.0.1:" + match[1]
		} else if p.Exited() {
			t.Fatalf("the process ended at start:\n%s", p.Output())
		}
		return p.Addr != ""
	})
	return p
}

// Begin is [Launch] for a program that does not say where it listens.
func Begin(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command, exited: make(chan struct{})}
	command.Stdout, command.Stderr = &p.output, &p.output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = command.Wait() // ExitCode tells
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() {
			// A crash prints every goroutine, and its cause comes first.
			if crash := crashed.FindStringIndex(output); crash != nil {
				output = output[:min(len(output), crash[0]+3500)]
			}
			t.Logf("the end of the output of %v:\n%s", command.Args[1:], output[max(0, len(output)-4000):])
		}
	})
	return p
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// PeakMemory returns the most resident memory that a process has had, in bytes.
// It works on Linux only.
func PeakMemory(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10, err
}

// Output returns all that the process has printed.
func (p *Process) Output() string { return p.output.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // fails only when it has ended already
	<-p.exited
}

// Stop sends SIGTERM, and fails the test unless the process exits cleanly.
func (p *Process) Stop() {
	p.t.Helper()
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	Eventually(p.t, "the process exits", p.Exited)
	if code := p.command.ProcessState.ExitCode(); code != 0 {
		p.t.Fatalf("exit code %d after SIGTERM", code)
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
