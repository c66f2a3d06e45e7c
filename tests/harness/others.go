package harness

import (
	"os"
	"os/exec"
	"testing"
)

// NeedProgram skips the test if somebody else's program is not installed. With ONCEOVER_TEST_REQUIRE_PROGRAMS, which
// CI sets, it fails instead.
func NeedProgram(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("ONCEOVER_TEST_REQUIRE_PROGRAMS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}
