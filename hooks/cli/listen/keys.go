package listen

import (
	"bufio"
	"io"
	"strings"
)

type key int

const (
	again key = iota
	skip
)

// readKeys reads whole lines, which leaves the terminal as it is and works through a pipe.
func readKeys(input io.Reader) <-chan key {
	allowBackground()
	keys := make(chan key)
	go func() { // a read cannot be interrupted, so this ends with the process
		for lines := bufio.NewScanner(input); lines.Scan(); {
			switch strings.ToLower(strings.TrimSpace(lines.Text())) {
			case "", "r":
				keys <- again
			case "s":
				keys <- skip
			}
		}
	}()
	return keys
}
