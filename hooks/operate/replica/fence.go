package replica

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"
)

// A fence is a file with no pages. A new holder gives it the next number before it restores, so the one before cannot
// add anything that the restore would miss, however long it was paused.

// fenceSize is more than a fence takes, and less than any file with a page.
const fenceSize = ltx.HeaderSize + 40

func isFence(file *ltx.FileInfo) bool { return file.Level == 0 && file.Size <= fenceSize }

func encodeFence(header ltx.Header) ([]byte, error) {
	var file bytes.Buffer
	encoder, err := ltx.NewEncoder(&file)
	if err != nil {
		return nil, err
	}
	if err := encoder.EncodeHeader(header); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return file.Bytes(), err
}

// fence returns the header of the fence that it has added. It is [bucket.ErrConflict] if a file came first.
func (f *files) fence(ctx context.Context, after *ltx.FileInfo, now time.Time) (ltx.Header, error) {
	last, err := litestream.FetchLTXHeader(ctx, f, after)
	if err != nil {
		return last, unreadable(f.Bucket, err)
	}
	number := last.MaxTXID + 1
	header := ltx.Header{Version: ltx.Version, Flags: ltx.HeaderFlagNoChecksum, PageSize: last.PageSize,
		Commit: last.Commit, MinTXID: number, MaxTXID: number, Timestamp: now.UnixMilli()}
	content, err := encodeFence(header)
	if err != nil {
		return header, err
	}
	size := int64(len(content))
	if err := f.add(ctx, number, io.NewSectionReader(bytes.NewReader(content), 0, size)); err != nil {
		return header, err
	}
	f.list = append(f.list, &ltx.FileInfo{MinTXID: number, MaxTXID: number, Size: size, CreatedAt: now})
	return header, nil
}

// resumeAt tells Litestream that a database which was just restored is the replica up to the fence, so that its next
// file holds only what changes. Otherwise every start on an empty disk would upload the whole database.
//
// Litestream finds its place by the write-ahead log's salt in its last file. This begins a log, and gives the local
// copy of the fence that salt. The log lasts until release is called, by when Litestream must have opened it.
func resumeAt(db *litestream.DB, fence ltx.Header) (release func() error, err error) {
	conn, err := sql.Open("sqlite", db.Path()+"?_pragma=journal_mode(WAL)&_pragma=wal_autocheckpoint(0)")
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(`CREATE TABLE _onceover_resume (x); DROP TABLE _onceover_resume`); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	if err := writeLocalFence(db, fence); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn.Close, nil
}

func writeLocalFence(db *litestream.DB, fence ltx.Header) error {
	log, err := os.ReadFile(db.WALPath())
	if err != nil {
		return err
	}
	fence.WALOffset = litestream.WALHeaderSize
	fence.WALSalt1, fence.WALSalt2 = binary.BigEndian.Uint32(log[16:]), binary.BigEndian.Uint32(log[20:])
	content, err := encodeFence(fence)
	if err != nil {
		return err
	}
	path := db.LTXPath(0, fence.MinTXID, fence.MaxTXID)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
