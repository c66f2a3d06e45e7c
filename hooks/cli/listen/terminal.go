package listen

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
)

type key int

const (
	again key = iota
	skip
)

// terminal is shared by the listeners of all sources.
type terminal struct {
	mu    sync.Mutex
	out   io.Writer
	focus chan<- key // of the listener that the keys are for
}

func (t *terminal) printf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintf(t.out, format, args...)
}

// focusOn hands the next keys to one listener.
func (t *terminal) focusOn(keys chan<- key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.focus = keys
}

func (t *terminal) focused() chan<- key {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.focus
}

// readKeys reads whole lines, which leaves the terminal as it is and works through a pipe.
func (t *terminal) readKeys(input io.Reader, first chan<- key) {
	allowBackground()
	t.focusOn(first)
	go func() { // a read cannot be interrupted, so this ends with the process
		for lines := bufio.NewScanner(input); lines.Scan(); {
			switch strings.ToLower(strings.TrimSpace(lines.Text())) {
			case "", "r":
				t.focused() <- again
			case "s":
				t.focused() <- skip
			}
		}
	}()
}
