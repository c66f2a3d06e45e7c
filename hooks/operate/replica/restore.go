package replica

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/benbjohnson/litestream"

	"onceover/hooks/store"
)

// RestoreAt fills the data folder, which must be new or empty, with the replica as it was at a time or, with the zero
// time, as it is. It returns the moment that it has brought back, which is the last that is kept before that time.
// It writes nothing to the bucket, and works beside a running inbox.
func (r *Replica) RestoreAt(ctx context.Context, at time.Time) (moment time.Time, err error) {
	dir := r.deps.Dir
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return moment, fmt.Errorf("%s is not empty; restore into a new folder with --dir", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return moment, err
	}
	replica, err := listFiles(ctx, r.place)
	if err != nil {
		return moment, refused(r.place.Bucket, err)
	}
	if replica.last() == 0 {
		return moment, fmt.Errorf("there is no replica at %s", r.place.Bucket)
	}
	plan, err := replica.plan(ctx, at)
	if errors.Is(err, litestream.ErrTxNotAvailable) {
		return moment, fmt.Errorf("the replica at %s does not go back that far%s", r.place.Bucket, replica.reach())
	}
	if err != nil {
		return moment, err
	}
	last, err := litestream.FetchLTXHeader(ctx, replica, plan[len(plan)-1])
	if err != nil {
		return moment, unreadable(r.place.Bucket, err)
	}
	scratch := filepath.Join(dir, StateDir)
	defer os.RemoveAll(scratch)
	if err := r.restoreChecked(ctx, replica, plan, scratch); err != nil {
		return moment, err
	}
	return time.UnixMilli(last.Timestamp), os.Rename(store.FileIn(scratch), store.FileIn(dir))
}

// reach words the earliest time that can be asked for, as the end of a sentence.
func (f *files) reach() string {
	var earliest time.Time
	for _, file := range f.list {
		if file.MinTXID == 1 && (earliest.IsZero() || file.CreatedAt.Before(earliest)) {
			earliest = file.CreatedAt
		}
	}
	if earliest.IsZero() {
		return ""
	}
	return "; the earliest time is " + earliest.Add(time.Second).UTC().Format(time.RFC3339)
}
