// Package datafolder looks after the data folder: its lock, its checkpoints and the checks of its database.
package datafolder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// LockFile is in the data folder, and belongs in no backup.
	LockFile = "serve.lock"
	// lockWait lets a server that is just exiting get out of the way.
	lockWait = time.Second
)

// Lock keeps a second server off a data folder: each would take the other's
// work for abandoned. The system releases it when the process ends or starts
// over after a restore, so it is never stale. Keep the Lock reachable.
type Lock struct{ file *flock.Flock }

// NewLock returns the lock of a data folder, not yet taken.
func NewLock(dir string) Lock { return Lock{flock.New(filepath.Join(dir, LockFile))} }

// Take makes the folder if need be and locks it. A second call does nothing.
func (l Lock) Take() error {
	dir := filepath.Dir(l.file.Path())
	if err := os.MkdirAll(dir, 0o700); err != nil { // it holds the senders' secrets
		return fmt.Errorf("make the data folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	_, err := l.file.TryLockContext(ctx, lockWait/20)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another onceover is already serving the data folder %s; stop it, or choose another folder with --dir", dir)
	}
	if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	return nil
}
