// Package socket is the listening socket, and how one server leaves it to the next without refusing a request.
package socket

import (
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/coreos/go-systemd/v22/activation"
)

// Socket is listening. Connections wait in the system's queue while no server accepts them.
type Socket struct {
	listener *net.TCPListener
	// passed is the descriptor that systemd passed, or nil.
	passed *os.File
}

// Listen takes the socket that systemd has passed (LISTEN_FDS) or, with none, listens on the address.
func Listen(address string) (*Socket, error) {
	passed := activation.Files(false) // the variables stay, for a process that starts over
	if len(passed) > 1 {
		return nil, fmt.Errorf("LISTEN_FDS passes %d sockets; give the socket unit one ListenStream", len(passed))
	}
	if len(passed) == 0 {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		return &Socket{listener: listener.(*net.TCPListener)}, nil
	}
	listener, err := net.FileListener(passed[0])
	if err != nil {
		return nil, fmt.Errorf("use the socket that LISTEN_FDS passes: %w", err)
	}
	tcp, ok := listener.(*net.TCPListener)
	if !ok {
		return nil, errors.New("the socket that LISTEN_FDS passes must be a TCP port, such as ListenStream=127.0.0.1:8090")
	}
	return &Socket{listener: tcp, passed: passed[0]}, nil
}

// Addr is where it listens.
func (s *Socket) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Close refuses further connections, which a proxy then tries again. On systemd's socket they wait.
func (s *Socket) Close() {
	_ = s.listener.Close() // it may be closed already
}

// KeepAcrossExec leaves a socket that systemd passed to the program that replaces this one.
func (s *Socket) KeepAcrossExec() error {
	if s.passed == nil {
		return nil
	}
	return inherit(s.passed)
}
