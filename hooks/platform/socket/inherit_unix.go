//go:build unix

package socket

import (
	"os"

	"golang.org/x/sys/unix"
)

func inherit(file *os.File) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFD, 0)
	return err
}
