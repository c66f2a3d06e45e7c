//go:build !unix

package socket

import "os"

func inherit(*os.File) error { return nil }
