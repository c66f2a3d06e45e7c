// Package harness runs the real binary for tests, the benchmark and the demo.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// binaryVariable names an executable to test in place of a fresh build.
const binaryVariable = "ONCEOVER_TEST_BINARY"

// Root returns the folder that holds go.mod.
var Root = sync.OnceValue(func() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(module)))
})

// Main builds the binary once, runs the package's tests and returns their exit code.
func Main(m *testing.M) int {
	if os.Getenv(binaryVariable) != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "onceover-test-")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "onceover")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, ".")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Printf("build: %v\n%s", err, out)
		return 1
	}
	if err := os.Setenv(binaryVariable, path); err != nil {
		fmt.Println(err)
		return 1
	}
	return m.Run()
}

// SmallHost is an entry for a command's environment, which gives it the 256 MB of the manual's small host. It works on Linux only.
const SmallHost = "ONCEOVER_TEST_SMALL_HOST=1"

// Command returns the binary with these arguments. Of Onceover's variables it
// sees only those in env, each as NAME=value, so no test reaches a real service.
func Command(env []string, args ...string) *exec.Cmd {
	command := exec.Command(os.Getenv(binaryVariable), args...)
	if slices.Contains(env, SmallHost) {
		// The tests' binary has cgo, unlike a release, so each thread's stack would take 8 MB of the cap.
		const limited = `ulimit -s 256 && ulimit -d 250000 && exec "$@"`
		command = exec.Command("sh", append([]string{"-c", limited, "sh"}, command.Args...)...)
	}
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "ONCEOVER_") && !strings.HasPrefix(entry, "OPENAI_") && !strings.HasPrefix(entry, "AWS_") && !strings.HasPrefix(entry, "PORT=") {
			command.Env = append(command.Env, entry)
		}
	}
	command.Env = append(command.Env, env...)
	return command
}

// Soak returns short, or long when ONCEOVER_TEST_SOAK is set.
func Soak(short, long int) int {
	if os.Getenv("ONCEOVER_TEST_SOAK") != "" {
		return long
	}
	return short
}

// Eventually waits until done reports true, and fails the test after two minutes.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// WithRaceDetector reports whether the binary has it.
func WithRaceDetector() bool { return os.Getenv("ONCEOVER_TEST_RACE") != "" }

// SkipWithRaceDetector is for a test of memory, which the detector multiplies.
func SkipWithRaceDetector(t testing.TB) {
	t.Helper()
	if WithRaceDetector() {
		t.Skip("it measures or limits memory")
	}
}
