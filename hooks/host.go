package hooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/operate/replica"
	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/socket"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/receive/intake"
	"onceover/hooks/store"
)

// A stop gives drainTime to the requests that it has accepted, and flushTime to the replica's last upload and the
// lease's release. With PocketBase's own second, they fit in stopDeadline.
const drainTime, flushTime = time.Second, 1500 * time.Millisecond

var errStopped = errors.New("stopped before the inbox was open")

// host is what `serve` holds from before the database is opened until after it is closed.
type host struct {
	config Config
	file   manifest.Request // what config.File holds
	dir    string
	lock   datafolder.Lock
	socket *socket.Socket
	// walDamaged says that the write-ahead log was damaged, so opening the database lost the last commits.
	walDamaged bool
	refusals   intake.Refusals

	// The rest is set only with a replica.
	bucket  *bucket.Bucket
	replica *replica.Replica
	standby *standby
	// signalled ends at a signal. PocketBase listens for those only once the database is open.
	signalled   context.Context
	stopSignals func()
}

// prepare locks the data folder and, with a replica, waits for the lease and the data. Meanwhile a standby answers on
// address, unless that is empty.
func (h *host) prepare(address string) error {
	if err := h.readFile(); err != nil {
		return err
	}
	if err := h.lock.Take(); err != nil {
		return err
	}
	if backup.RestoreIsNoted(h.dir) {
		if err := replica.AllowOlder(h.dir); err != nil {
			return err
		}
	}
	if err := backup.FinishRestore(h.dir); err != nil {
		return err
	}
	h.walDamaged = sqlite.WALIsDamaged(store.FileIn(h.dir))
	if h.config.Replica.URL == "" {
		return nil
	}
	if address != "" {
		if err := h.listen(address); err != nil {
			return err
		}
	}
	h.bucket = h.config.Replica.Bucket()
	h.replica = replica.New(h.config.Replica, h.bucket, replicaDeps(h.dir))
	h.signalled, h.stopSignals = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := h.replica.Take(h.signalled, func() {
		if h.standby == nil && h.socket != nil {
			h.standby = startStandby(h)
		}
	})
	if h.signalled.Err() != nil {
		err = errStopped
	}
	return err
}

func replicaDeps(dir string) replica.Deps {
	return replica.Deps{Dir: dir, Clock: &clock.Clock{}, Verify: backup.Verify, MoveAside: backup.MoveAside,
		HasRoom: func(ctx context.Context) bool { return backup.HasRoomForCopy(ctx, dir) }}
}

func (h *host) listen(address string) (err error) {
	if h.socket == nil {
		h.socket, err = socket.Listen(address)
	}
	return err
}

// release runs once the inbox has stopped, and around the closing of the database.
func (h *host) release(e *core.TerminateEvent) error {
	h.leave(e.IsRestart)
	if e.IsRestart && h.socket != nil {
		if err := h.socket.KeepAcrossExec(); err != nil {
			return fmt.Errorf("keep the socket: %w", err)
		}
	}
	err := e.Next()
	if h.replica != nil {
		h.replica.Close()
	}
	return err
}

// leave answers what a standby has accepted, and hands the replica on.
func (h *host) leave(restart bool) {
	if h.standby != nil {
		h.standby.stop()
	}
	if h.replica == nil {
		return
	}
	defer h.stopSignals()
	ending := replica.Stop
	if restart {
		ending = replica.Restart
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	if err := h.replica.Flush(ctx, ending); err != nil {
		slog.Warn("could not hand the replica on; the next instance waits for the lease to run out", "error", err)
	}
}
