//go:build unix

package listen

import (
	"os/signal"
	"syscall"
)

// allowBackground keeps a shell from stopping `onceover listen &` for reading the terminal.
func allowBackground() { signal.Ignore(syscall.SIGTTIN) }
