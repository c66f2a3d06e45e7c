package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/superfly/ltx"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/worker"
)

const (
	// keptPerLevel is how many files stay once they are merged. Each is a moment that can be restored.
	keptPerLevel = 2000
	// A snapshot is made and tried this often, and all before the last one of that age is then deleted. So what is
	// erased leaves the bucket within twice this time.
	snapshotGap = 24 * time.Hour
	// fenceKept is how long a paused holder is still refused by the bucket itself.
	fenceKept = 7 * 24 * time.Hour
	// upkeepGap is the longest time between two looks.
	upkeepGap = time.Hour
	// retryGap follows a snapshot that the bucket took, so that one which keeps failing its trial cannot fill it.
	retryGap = 6 * time.Hour
)

// Upkeep returns the job that keeps the bucket small and known to be good. sound must be false while the database
// is known to be damaged, since a snapshot of it would in time replace the good ones.
func (r *Replica) Upkeep(sound func() bool) worker.Job {
	var lookedAt ltx.TXID
	var due, checkDue time.Duration
	return worker.Step("replica upkeep", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		clock := r.deps.Clock
		r.mu.Lock()
		last, ready := r.progress.File, !r.large && r.progress.File > 0 && r.failure == nil && r.lease.check() == nil
		r.mu.Unlock()
		if !ready || last < lookedAt+merged && clock.Monotonic() < due {
			return clock.Now().Add(time.Second), nil
		}
		replica, err := listFiles(ctx, r.place)
		if err != nil {
			return time.Time{}, err
		}
		if worked, err := replica.merge(ctx); worked || err != nil {
			return clock.Now(), err
		}
		if sound() && clock.Monotonic() >= checkDue && r.snapshotIsDue(replica) {
			err := r.snapshot(ctx, replica)
			checkDue = clock.Monotonic() + retryGap
			if errors.Is(err, bucket.ErrUnavailable) {
				checkDue = clock.Monotonic() + time.Minute
			}
			return clock.Now(), err
		}
		lookedAt, due = last, clock.Monotonic()+upkeepGap
		if checkDue > clock.Monotonic() {
			due = min(due, checkDue)
		}
		return clock.Now(), r.removeOld(ctx, replica)
	})
}

// snapshotIsDue is also true after a trial restore that failed, and when the clock has been set back.
func (r *Replica) snapshotIsDue(replica *files) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(replica.at(snapshots)) == 0 || r.deps.Clock.Now().Sub(r.progress.Checked).Abs() >= snapshotGap
}

// snapshot uploads the whole database, and then restores the replica as an empty host would. A snapshot that
// fails this trial is deleted, since a restore would begin from it and not from the good one before.
func (r *Replica) snapshot(ctx context.Context, replica *files) error {
	added, err := r.uploadSnapshot(ctx, replica)
	if err == nil {
		err = r.tryRestore(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil && added != nil && !errors.Is(err, bucket.ErrUnavailable) {
		err = errors.Join(err, replica.DeleteLTXFiles(ctx, []*ltx.FileInfo{added}))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checkFailure = err
	if err == nil {
		r.progress.Checked = r.deps.Clock.Now().UTC()
	}
	return err
}

// uploadSnapshot returns nil if nothing has changed since the last one.
func (r *Replica) uploadSnapshot(ctx context.Context, replica *files) (*ltx.FileInfo, error) {
	position, content, err := r.db.SnapshotReader(ctx)
	if err != nil {
		return nil, fmt.Errorf("read a snapshot: %w", err)
	}
	defer content.Close()
	if slices.ContainsFunc(replica.at(snapshots), func(file *ltx.FileInfo) bool { return file.MaxTXID == position.TXID }) {
		return nil, nil
	}
	// A snapshot is written with no condition, so it must hold nothing that the bucket has not taken file by file.
	if err := r.Wait(ctx); err != nil {
		return nil, err
	}
	return replica.WriteLTXFile(ctx, snapshots, 1, position.TXID, content)
}

func (r *Replica) tryRestore(ctx context.Context) error {
	scratch := filepath.Join(r.deps.Dir, StateDir, "restore")
	defer os.RemoveAll(scratch)
	replica, err := listFiles(ctx, r.place)
	if err != nil {
		return err
	}
	plan, err := replica.plan(ctx, time.Time{})
	if err != nil {
		return err
	}
	if !r.deps.HasRoom(ctx) { // the files are still read, and their checksums compared
		return replica.combine(ctx, plan, io.Discard)
	}
	return r.restoreChecked(ctx, replica, plan, scratch)
}

// removeOld deletes nothing that a restore of the present needs, and nothing by age until a later snapshot was tried.
func (r *Replica) removeOld(ctx context.Context, replica *files) error {
	plan, err := replica.plan(ctx, time.Time{})
	if err != nil {
		return err
	}
	r.mu.Lock()
	checked := r.progress.Checked
	r.mu.Unlock()
	now := r.deps.Clock.Now()
	var oldest ltx.TXID // of the snapshots that stay
	for _, snapshot := range replica.at(snapshots) {
		if !snapshot.CreatedAt.After(checked) && (oldest == 0 || now.Sub(snapshot.CreatedAt) >= snapshotGap) {
			oldest = snapshot.MaxTXID
		}
	}
	var old []*ltx.FileInfo
	for level := range snapshots + 1 {
		list := replica.at(level)
		for i, file := range list {
			surplus := i < len(list)-keptPerLevel
			superseded := file.MaxTXID < oldest || file.MaxTXID == oldest && level != snapshots
			young := isFence(file) && now.Sub(file.CreatedAt) < fenceKept
			if (surplus || superseded) && !young && !slices.Contains(plan, file) {
				old = append(old, file)
			}
		}
	}
	if err := replica.DeleteLTXFiles(ctx, old); err != nil {
		return err
	}
	// Some servers have no list of uploads, and some keys may not read it. The replica is sound without.
	if err := replica.AbortUploads(ctx, now.Add(-snapshotGap)); errors.Is(err, bucket.ErrUnavailable) {
		return err
	}
	return nil
}
