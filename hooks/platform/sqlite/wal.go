package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"os"
)

// The layout of the write-ahead log, from sqlite.org/fileformat.html.
const (
	walHeaderSize   = 32
	frameHeaderSize = 24
	walPageSize     = 4096
)

// WALIsDamaged reports whether opening a database will drop finished commits:
// SQLite stops at the first bad frame of the write-ahead log, and says nothing.
// Call it before the database is opened.
func WALIsDamaged(path string) bool {
	file, err := os.Open(path + "-wal")
	if err != nil {
		return false // a clean stop leaves none
	}
	defer file.Close()
	wal := bufio.NewReaderSize(file, 1<<20)
	header := make([]byte, walHeaderSize)
	if _, err := io.ReadFull(wal, header); err != nil {
		return false
	}
	sum := walChecksum{order: binary.LittleEndian}
	if header[3]&1 == 1 {
		sum.order = binary.BigEndian
	}
	salt := header[16:24]
	sound := sum.add(header[:24]).matches(header[24:])
	if sound && binary.BigEndian.Uint32(header[8:]) != walPageSize {
		return false // not a file that Onceover made
	}
	if first, err := wal.Peek(frameHeaderSize); err == nil && !sound {
		salt = bytes.Clone(first[8:16])
	}

	// A power cut can tear the last commit, which nobody was told of. A second one
	// after the bad frame shows that the first had been synced.
	frame := make([]byte, frameHeaderSize+walPageSize)
	for dropped := 0; dropped < 2; {
		if _, err := io.ReadFull(wal, frame); err != nil {
			return false
		}
		current := bytes.Equal(frame[8:16], salt) // the others are from before the log last started over
		sound = sound && current && sum.add(frame[:8]).add(frame[frameHeaderSize:]).matches(frame[16:])
		if isCommit := binary.BigEndian.Uint32(frame[4:]) != 0; !sound && current && isCommit {
			dropped++
		}
	}
	return true
}

type walChecksum struct {
	order binary.ByteOrder
	a, b  uint32
}

func (c *walChecksum) add(data []byte) *walChecksum {
	for ; len(data) > 0; data = data[8:] {
		c.a += c.order.Uint32(data) + c.b
		c.b += c.order.Uint32(data[4:]) + c.a
	}
	return c
}

func (c *walChecksum) matches(stored []byte) bool {
	return c.a == binary.BigEndian.Uint32(stored) && c.b == binary.BigEndian.Uint32(stored[4:])
}

// TruncateWAL moves the whole write-ahead log into the database, and empties it. It holds the writer while it
// waits for older reads to end.
func (db *Database) TruncateWAL() error {
	_, err := db.Writer.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
