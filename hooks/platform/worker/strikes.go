package worker

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
)

const (
	// maxStrikes is how often a job may fail on one item before that becomes a dead letter.
	maxStrikes = 2
	// aloneFor is how many items a job takes one at a time after it has failed on several. No step takes more.
	aloneFor = 256
)

// Cause is how a job failed on an item.
type Cause string

// The causes. They are stored.
const (
	Failed   Cause = "failed"
	Panicked Cause = "panicked"
	TooSlow  Cause = "too slow"
	Died     Cause = "died"
)

func causeOf(err error) Cause {
	switch {
	case errors.Is(err, errPanic):
		return Panicked
	case errors.Is(err, errTooSlow):
		return TooSlow
	}
	return Failed
}

// DeadLetters is the list of items that jobs pass over. Has and Retrying must be quick.
type DeadLetters interface {
	// Has is false for an item that someone wants tried again. Retrying returns one of those.
	Has(job string, item int64) bool
	Retrying(job string) (item int64, found bool)
	Add(job string, item int64, cause Cause) error
	Remove(job string, item int64) error
}

// Strikes counts how often each job has failed on an item. A strike is written to a file before the work and taken
// back after it, so it stands if the work ends the process. The file is not synced: a power cut is no item's fault.
type Strikes struct {
	dead DeadLetters
	// turn is held while an item with a strike is worked on, so that one which ends the process takes no other along.
	turn chan struct{}

	mu    sync.Mutex
	file  *os.File // nil if it could not be opened
	state strikeFile
}

type strikeFile struct {
	Strikes []strike `json:"strikes"`
	// Alone is how many more items each job takes one at a time.
	Alone map[string]int `json:"alone"`
}

type itemKey struct {
	Job  string `json:"job"`
	For  string `json:"for,omitempty"`
	Item int64  `json:"item"`
}

type strike struct {
	itemKey
	Count int   `json:"count"`
	Cause Cause `json:"cause"`
	// inHand is set while the item is worked on, when the last strike is only in case the process dies.
	inHand bool
}

// oneMore returns the item's strikes after a further failure.
func (s strike) oneMore(cause Cause) strike {
	return strike{itemKey: s.itemKey, Count: s.Count + 1, Cause: cause}
}

// OpenStrikes reads what the last process left. Without a file, as on a read-only disk, it counts in memory alone.
func OpenStrikes(path string, dead DeadLetters) *Strikes {
	s := &Strikes{dead: dead, turn: make(chan struct{}, 1), state: strikeFile{Alone: map[string]int{}}}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		slog.Warn("an event that ends the process cannot be remembered", "error", err)
		return s
	}
	s.file = file
	_ = json.NewDecoder(file).Decode(&s.state) // it is empty after a clean stop, and may be torn by a power cut
	return s
}

// Close forgets the strikes. Call it once the loops have stopped.
func (s *Strikes) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Truncate(0), s.file.Close())
}

// save writes over the file's start, which takes no new room on a full disk. It needs mu, as do the methods below.
func (s *Strikes) save() {
	if s.file != nil {
		text, _ := json.Marshal(s.state) // texts and numbers always encode
		_, _ = s.file.WriteAt(text, 0)   // the work must go on without it
	}
}

func (s *Strikes) of(key itemKey) strike {
	if i := slices.IndexFunc(s.state.Strikes, func(x strike) bool { return x.itemKey == key }); i >= 0 {
		return s.state.Strikes[i]
	}
	return strike{itemKey: key}
}

func (s *Strikes) set(to strike) {
	s.state.Strikes = slices.DeleteFunc(s.state.Strikes, func(x strike) bool { return x.itemKey == to.itemKey })
	if to.Count > 0 {
		s.state.Strikes = append(s.state.Strikes, to)
	}
}

func (s *Strikes) setAlone(job string, items int) {
	if items > 0 {
		s.state.Alone[job] = items
	} else {
		delete(s.state.Alone, job)
	}
}
