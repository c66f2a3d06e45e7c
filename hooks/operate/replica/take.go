package replica

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/superfly/ltx"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const probeKey = "probe"

var errHeld = errors.New("another instance holds the lease")

// Phase is how far an instance has come.
type Phase string

// The phases, in their order.
const (
	Starting   Phase = "starting"
	StandingBy Phase = "standing by"
	Restoring  Phase = "restoring"
	Holding    Phase = "holding"
)

// Take returns once this instance holds the lease, and its folder is what the replica goes on from. Call it with the
// folder locked and its database closed. It waits while another holds the lease or the bucket is down; an error says
// why it will not start. It calls waiting before anything that may take long.
func (r *Replica) Take(ctx context.Context, waiting func()) error {
	for {
		err := r.tryToTake(ctx, waiting)
		switch {
		case err == nil:
			r.enter(Holding, nil)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errHeld):
			r.enter(StandingBy, nil)
		case errors.Is(err, ErrDeposed), errors.Is(err, errLapsed), errors.Is(err, bucket.ErrConflict): // look again
			r.dropLease()
			continue
		case errors.Is(err, bucket.ErrUnavailable):
			r.enter(Starting, err)
		case errors.Is(err, bucket.ErrRefused):
			return refused(r.place.Bucket, err)
		default:
			return err
		}
		waiting()
		worker.Sleep(ctx, min(time.Second, r.config.Lease/10), nil)
	}
}

func (r *Replica) tryToTake(ctx context.Context, waiting func()) error {
	if err := r.probe(ctx); err != nil {
		return err
	}
	local, err := readFolder(r.deps.Dir)
	if err != nil {
		return fmt.Errorf("read the data folder: %w", err)
	}
	seen, err := readLease(ctx, r.place.Bucket)
	if err != nil {
		return err
	}
	// The folder is locked, so if the lease was last held from it, that process has ended.
	ours := seen.Holder == r.holder || local.hasData && local.lineage == seen.lineage
	if seen.held() && !ours {
		if local.hasData && local.Inbox != seen.Inbox {
			return r.notItsFolder(local)
		}
		r.stoodBy = true
		return errHeld
	}
	replica, err := listFiles(ctx, r.place)
	if err != nil {
		return err
	}
	switch {
	case replica.last() < seen.File:
		return damaged(r.place.Bucket, "its latest files are missing")
	case replica.last() == 0:
		return r.begin(ctx, local, seen, replica)
	}
	if _, err := replica.plan(ctx, time.Time{}); err != nil {
		return err
	}
	if !local.hasData {
		return r.restoreInto(ctx, local, seen, waiting)
	}
	if local.Inbox == "" || local.Inbox != seen.Inbox {
		return r.notItsFolder(local)
	}
	switch is, err := local.compare(ctx, seen.leaseObject, replica); {
	case err != nil:
		return fmt.Errorf("compare the data folder with the replica: %w", err)
	case is == current:
		return r.goOn(ctx, local, seen, replica)
	case is == older && !r.stoodBy: // after seeing another instance at work, being older is no mistake
		return mismatch(local.dir, r.place.Bucket, "is older than")
	}
	local.MustRestore = true
	if err := local.save(); err != nil {
		return err
	}
	return r.restoreInto(ctx, local, seen, waiting)
}

func (r *Replica) notItsFolder(local folder) error {
	if local.Inbox == "" {
		return mismatch(local.dir, r.place.Bucket, "is another inbox's or a backup's, and was not the source of")
	}
	return mismatch(local.dir, r.place.Bucket, "is another inbox's than")
}

func (r *Replica) probe(ctx context.Context) (err error) {
	if r.probed {
		return nil
	}
	conditional, err := r.place.HonoursConditions(ctx, probeKey)
	if err != nil {
		return err
	}
	if !conditional {
		slog.Warn("the bucket does not honour conditional writes, so it cannot keep two instances apart; " +
			"a wiped disk and a restart are safe, but run one instance only, and stop it before you start the next")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.probed, r.place.conditional = true, conditional
	return nil
}

// begin starts a new replica, from the folder's data or from none.
func (r *Replica) begin(ctx context.Context, local folder, seen seenLease, replica *files) error {
	if !local.hasData && seen.version == "" {
		objects, err := r.place.List(ctx, "", 2)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if object.Key != probeKey && object.Key != leaseKey && object.Key != "" && !strings.HasSuffix(object.Key, "/") {
				return occupied(r.place.Bucket, object.Key)
			}
		}
	}
	// The folder's last files may never have been uploaded, or belong to another replica.
	if err := os.RemoveAll(filepath.Join(local.dir, StateDir)); err != nil {
		return err
	}
	local.folderFile = folderFile{Inbox: cmp.Or(local.Inbox, seen.Inbox, rand.Text()), Term: rand.Text()}
	if err := local.save(); err != nil {
		return err
	}
	return r.goOn(ctx, local, seen, replica)
}

// goOn takes the lease for a folder that has all that the replica has.
func (r *Replica) goOn(ctx context.Context, local folder, seen seenLease, replica *files) error {
	if err := r.takeLease(ctx, seen, local.lineage); err != nil {
		return err
	}
	return r.open(ctx, local, replica)
}

// restoreInto takes the lease, fences the last holder out, and fills the folder from the replica.
func (r *Replica) restoreInto(ctx context.Context, local folder, seen seenLease, waiting func()) error {
	local.folderFile = folderFile{Inbox: cmp.Or(seen.Inbox, rand.Text()), Term: rand.Text()}
	if err := r.takeLease(ctx, seen, local.lineage); err != nil {
		return err
	}
	r.enter(Restoring, nil)
	waiting()
	replica, err := listFiles(ctx, r.place)
	if err != nil {
		return err
	}
	plan, err := replica.plan(ctx, time.Time{})
	if err != nil {
		return err
	}
	if err := r.checkLease(ctx); err != nil {
		return err
	}
	fence, err := replica.fence(ctx, plan[len(plan)-1], r.deps.Clock.Now())
	if err != nil {
		return err
	}
	if err := r.fill(ctx, local, replica, plan); err != nil {
		return err
	}
	release, err := resumeAt(local.litestream(replica), fence)
	if err != nil {
		return fmt.Errorf("ready the restored database: %w", err)
	}
	slog.Info("restored the data folder from the replica", "replica", r.place.String())
	return errors.Join(local.save(), r.open(ctx, local, replica), release())
}

// fill puts the replica's database in the folder. It comes last, so a folder that has one has all of it.
func (r *Replica) fill(ctx context.Context, local folder, replica *files, plan []*ltx.FileInfo) error {
	scratch := filepath.Join(local.dir, StateDir, "restore")
	defer os.RemoveAll(scratch)
	if err := r.restoreChecked(ctx, replica, plan, scratch); err != nil {
		return err
	}
	if err := r.deps.MoveAside(local.dir); err != nil {
		return fmt.Errorf("move the older database aside: %w", err)
	}
	db := local.litestream(replica)
	local.MustRestore = true // until Litestream can find its place in it
	if err := errors.Join(db.ResetLocalState(ctx), AllowOlder(local.dir), local.save()); err != nil {
		return err
	}
	return os.Rename(store.FileIn(scratch), store.FileIn(local.dir))
}

// restoreChecked writes the database into a folder of its own, and checks all of it.
func (r *Replica) restoreChecked(ctx context.Context, replica *files, plan []*ltx.FileInfo, dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	err := replica.restore(ctx, plan, store.FileIn(dir))
	if _, local := errors.AsType[*os.PathError](err); local {
		return fmt.Errorf("write the restored database: %w", err)
	}
	if err != nil {
		return unreadable(r.place.Bucket, err)
	}
	if err := r.deps.Verify(ctx, dir); err != nil {
		return fmt.Errorf("the replica at %s cannot be served: %w", r.place.Bucket, err)
	}
	return nil
}

func (r *Replica) takeLease(ctx context.Context, seen seenLease, as lineage) error {
	r.dropLease()
	l := &lease{place: r.place, length: r.config.Lease, clock: r.deps.Clock}
	l.object, l.version = seen.leaseObject, seen.version
	l.object.lineage, l.object.Holder = as, r.holder
	l.object.Seconds = int((r.config.Lease + time.Second - 1) / time.Second)
	if err := l.write(ctx, func(*leaseObject) {}); err != nil {
		return err
	}
	r.mu.Lock()
	r.lease, r.progress = l, seen.progress
	r.mu.Unlock()
	r.renewing.Go(r.renew)
	return nil
}

func (r *Replica) dropLease() {
	r.renewing.Stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lease = nil
}

// open has Litestream hold the write-ahead log from before anything else writes to it.
func (r *Replica) open(ctx context.Context, local folder, replica *files) error {
	db := local.litestream(replica)
	if err := db.Open(); err != nil {
		return err
	}
	r.mu.Lock()
	r.local, r.db, r.progress.File = local, db, replica.last()
	r.mu.Unlock()
	if replica.last() == 0 {
		return nil // its first file must hold a whole inbox, so that waits for the migrations
	}
	return db.Sync(ctx)
}
