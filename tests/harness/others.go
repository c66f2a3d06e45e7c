package harness

import (
	"net"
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

// FreeAddress returns a loopback address for a program that cannot choose a port itself.
func FreeAddress(t testing.TB) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer free.Close()
	return free.Addr().String()
}
