package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"
	"golang.org/x/sync/errgroup"

	"onceover/hooks/platform/bucket"
)

// Litestream numbers its files. One of level 0 holds the pages that changed since the one before; higher levels merge
// many, and a snapshot holds all. The keys are those that the litestream program uses, so it can restore them too.

const snapshots = litestream.SnapshotLevel

// quiet takes Litestream's log lines. What matters of them comes back as an error.
var quiet = slog.New(slog.DiscardHandler)

func keyOf(level int, first, last ltx.TXID) string {
	return fmt.Sprintf("%04x/%s", level, ltx.FormatFilename(first, last))
}

// files is the replica's files as of one listing. It is Litestream's client for the bucket.
type files struct {
	place
	list []*ltx.FileInfo
}

func listFiles(ctx context.Context, from place) (*files, error) {
	objects, err := from.List(ctx, "000", 0)
	if err != nil {
		return nil, err
	}
	f := &files{place: from}
	for _, object := range objects {
		folder, name, _ := strings.Cut(object.Key, "/")
		level, badLevel := strconv.ParseInt(folder, 16, 0)
		first, last, badName := ltx.ParseFilename(name)
		if badLevel == nil && badName == nil {
			f.list = append(f.list,
				&ltx.FileInfo{Level: int(level), MinTXID: first, MaxTXID: last, Size: object.Size, CreatedAt: object.Modified})
		}
	}
	return f, nil
}

// last is the highest number in any file, or 0.
func (f *files) last() (last ltx.TXID) {
	for _, file := range f.list {
		last = max(last, file.MaxTXID)
	}
	return last
}

// at returns the files of a level, oldest first.
func (f *files) at(level int) []*ltx.FileInfo {
	return slices.DeleteFunc(slices.Clone(f.list), func(file *ltx.FileInfo) bool { return file.Level != level })
}

// plan returns the files that together make the database as of a time or, with the zero time, the latest.
func (f *files) plan(ctx context.Context, at time.Time) ([]*ltx.FileInfo, error) {
	plan, err := litestream.CalcRestorePlan(ctx, f, 0, at, quiet)
	if at.IsZero() && (err != nil || plan[len(plan)-1].MaxTXID < f.last()) {
		return nil, damaged(f.Bucket, "some of its files are missing")
	}
	return plan, err
}

// add writes a file of level 0, unless its number is taken. That is how the bucket refuses a holder who was paused.
// It is [bucket.ErrConflict] unless what is there is this very file, whose answer was lost.
func (p place) add(ctx context.Context, number ltx.TXID, content *io.SectionReader) error {
	_, err := p.Put(ctx, keyOf(0, number, number), content, p.only(bucket.If{Absent: true}))
	if !errors.Is(err, bucket.ErrConflict) {
		return err
	}
	same, err := p.holds(ctx, number, content)
	if err == nil && !same {
		return bucket.ErrConflict
	}
	return err
}

// holds reports whether the file of level 0 with this number is content. It compares their trailers' checksums.
func (p place) holds(ctx context.Context, number ltx.TXID, content *io.SectionReader) (bool, error) {
	theirs, object, err := p.Open(ctx, keyOf(0, number, number), fmt.Sprintf("bytes=-%d", ltx.TrailerSize))
	if errors.Is(err, bucket.ErrNotFound) { // two writes collided, and neither took effect
		return false, bucket.ErrUnavailable
	}
	if err != nil {
		return false, err
	}
	defer theirs.Close()
	their, our := make([]byte, object.Size), make([]byte, ltx.TrailerSize)
	if _, err := io.ReadFull(theirs, their); err != nil {
		return false, err
	}
	_, err = content.ReadAt(our, content.Size()-ltx.TrailerSize)
	return bytes.Equal(their, our), err
}

func (f *files) Type() string               { return "s3" }
func (f *files) Init(context.Context) error { return nil }
func (f *files) SetLogger(*slog.Logger)     {}

func (f *files) DeleteAll(context.Context) error { return errors.ErrUnsupported }

func (f *files) LTXFiles(_ context.Context, level int, from ltx.TXID, _ bool) (ltx.FileIterator, error) {
	list := slices.DeleteFunc(f.at(level), func(file *ltx.FileInfo) bool { return file.MinTXID < from })
	return ltx.NewFileInfoSliceIterator(list), nil
}

func (f *files) OpenLTXFile(
	ctx context.Context, level int, first, last ltx.TXID, at, size int64,
) (io.ReadCloser, error) {
	span := ""
	if size > 0 {
		span = fmt.Sprintf("bytes=%d-%d", at, at+size-1)
	} else if at > 0 {
		span = fmt.Sprintf("bytes=%d-", at)
	}
	content, _, err := f.Open(ctx, keyOf(level, first, last), span)
	return content, err
}

// WriteLTXFile takes merged files and snapshots, which only repeat what [place.add] has written.
func (f *files) WriteLTXFile(ctx context.Context, level int, first, last ltx.TXID, r io.Reader) (*ltx.FileInfo, error) {
	if level == 0 {
		return nil, errors.ErrUnsupported
	}
	_, err := f.Put(ctx, keyOf(level, first, last), r, bucket.If{})
	return &ltx.FileInfo{Level: level, MinTXID: first, MaxTXID: last}, err
}

func (f *files) DeleteLTXFiles(ctx context.Context, list []*ltx.FileInfo) error {
	deleting, ctx := errgroup.WithContext(ctx)
	deleting.SetLimit(8)
	for _, file := range list {
		deleting.Go(func() error { return f.Delete(ctx, keyOf(file.Level, file.MinTXID, file.MaxTXID)) })
	}
	return deleting.Wait()
}
