//go:build !unix

package listen

func allowBackground() {}
