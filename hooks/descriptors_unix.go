//go:build unix

package hooks

import (
	"math"
	"syscall"
)

// descriptorLimit is how many files and sockets the process may have open.
func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxUint64
	}
	return limit.Cur
}
