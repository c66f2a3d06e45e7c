package replica

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"

	"onceover/hooks/store"
)

// StateDir is the replica's part of a data folder. A backup leaves it out.
const StateDir = ".replica"

// lineage ties a data folder to a replica. Only the folder whose lineage is the lease's may add to it.
type lineage struct {
	Inbox string `json:"inbox"`
	// Term is new each time that the replica is restored into a folder, or begun from one.
	Term string `json:"term"`
}

// folder is the data folder as it was before its database was opened.
type folder struct {
	dir string
	folderFile
	hasData bool
}

type folderFile struct {
	lineage
	// MustRestore is set from the moment that the folder is known to be superseded until a restore has finished.
	MustRestore bool `json:"must_restore,omitempty"`
}

func (f folder) path() string { return filepath.Join(f.dir, StateDir, "lineage.json") }

func readFolder(dir string) (folder, error) {
	f := folder{dir: dir}
	info, err := os.Stat(store.FileIn(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return f, err
	}
	f.hasData = info.Size() > 0
	text, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) || !f.hasData {
		return f, nil
	}
	_ = json.Unmarshal(text, &f.folderFile) // a torn one matches no replica, which is the safe side
	return f, err
}

func (f folder) save() error {
	if err := os.MkdirAll(filepath.Dir(f.path()), 0o700); err != nil {
		return err
	}
	text, _ := json.Marshal(f.folderFile) // texts always encode
	file, err := os.OpenFile(f.path(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// litestream returns the folder's database, not yet opened. Nothing of it runs by itself: [Replica] drives it.
func (f folder) litestream(to *files) *litestream.DB {
	db := litestream.NewDB(store.FileIn(f.dir))
	db.SetLogger(quiet)
	db.SetMetaPath(filepath.Join(f.dir, StateDir))
	db.MonitorInterval, db.CheckpointInterval, db.ShutdownSyncTimeout = 0, 0, 0
	db.Replica = litestream.NewReplicaWithClient(db, to)
	db.Replica.MonitorEnabled = false
	return db
}

// standing is how a folder compares with the replica of its inbox.
type standing int

const (
	// current has all that the replica has, so the replica can go on from it.
	current standing = iota
	// superseded cannot be gone on from, through no mistake of the operator's. The replica is restored over it.
	superseded
	// older lacks data that the replica has, as a copy from before does.
	older
)

func (f folder) compare(ctx context.Context, lease leaseObject, replica *files) (standing, error) {
	if f.MustRestore {
		return superseded, nil
	}
	_, last, err := f.litestream(replica).MaxLTX()
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(replica.list, func(file *ltx.FileInfo) bool { return file.MaxTXID > last && !isFence(file) }) {
		return older, nil
	}
	if f.Term != lease.Term || last < replica.last() { // another instance began to take over, and added nothing
		return superseded, nil
	}
	// The database may have lost its write-ahead log or been swapped for an older one, with the rest left as it was.
	if end, err := store.LogEndOfFile(ctx, store.FileIn(f.dir)); err != nil || end < f.uploadedLogEnd() {
		return older, err
	}
	if forked, err := f.forked(ctx, replica); err != nil || forked {
		return superseded, err
	}
	return current, nil
}

// forked reports whether the replica's last file is not the folder's file of that number, so another instance wrote it.
func (f folder) forked(ctx context.Context, replica *files) (bool, error) {
	list := replica.at(0)
	if len(list) == 0 {
		return false, nil
	}
	theirs := list[len(list)-1]
	file, err := os.Open(f.litestream(replica).LTXPath(0, theirs.MinTXID, theirs.MaxTXID))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || isFence(theirs) && info.Size() <= fenceSize { // the copies of a fence differ in their salts
		return false, err
	}
	same, err := replica.holds(ctx, theirs.MaxTXID, io.NewSectionReader(file, 0, info.Size()))
	return !same, err
}

func logEndPath(dir string) string { return filepath.Join(dir, StateDir, "log-end") }

// noteUploaded keeps the seq up to which the bucket has the events. It writes in place, so a kill cannot empty it.
func (f folder) noteUploaded(logEnd int64) error {
	file, err := os.OpenFile(logEndPath(f.dir), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%020d", logEnd)
	return errors.Join(err, file.Close())
}

// uploadedLogEnd is 0 if nothing is noted.
func (f folder) uploadedLogEnd() int64 {
	text, _ := os.ReadFile(logEndPath(f.dir))
	end, _ := strconv.ParseInt(string(text), 10, 64)
	return end
}

// AllowOlder lets the folder's next database go on with the replica even if it has fewer events, as a backup has.
func AllowOlder(dir string) error { return os.RemoveAll(logEndPath(dir)) }

// removeBefore deletes Litestream's local files that are in the bucket. It needs the last one to find its place.
func removeBefore(db *litestream.DB, number ltx.TXID) error {
	entries, err := os.ReadDir(db.LTXLevelDir(0))
	for _, entry := range entries {
		if _, last, bad := ltx.ParseFilename(entry.Name()); bad == nil && last < number {
			err = errors.Join(err, os.Remove(filepath.Join(db.LTXLevelDir(0), entry.Name())))
		}
	}
	return err
}
