package harness

import (
	"net"
	"os"
	"os/exec"
	"testing"
)

// NewSocket returns a socket that listens on loopback until the test ends.
func NewSocket(t testing.TB) *os.File {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

// activate passes a socket by way of a shell, which knows the process id that LISTEN_PID must name.
func activate(command *exec.Cmd, socket *os.File) {
	command.Args = append([]string{"sh", "-c", `LISTEN_PID=$$ LISTEN_FDS=1 exec "$@"`, "sh", command.Path}, command.Args[1:]...)
	command.Path, command.ExtraFiles = "/bin/sh", []*os.File{socket}
}
