package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
)

// Spooled is bytes that wait for a peer who may be slow.
type Spooled struct {
	*io.SectionReader
	file *os.File
}

// Spool moves many bytes into a nameless file in dir, so that they hold no
// memory while they are sent. A few stay where they are.
func Spool(dir string, data []byte) (*Spooled, error) {
	const few = Large / 8
	if len(data) <= few {
		return &Spooled{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}, nil
	}
	return SpoolFrom(dir, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// SpoolFrom has write fill a nameless file in dir, so that the bytes are never all in memory.
func SpoolFrom(dir string, write func(io.Writer) error) (*Spooled, error) {
	file, err := os.CreateTemp(dir, ".spool-")
	if err != nil {
		return nil, fmt.Errorf("spool a large body: %w", err)
	}
	if runtime.GOOS != "windows" { // which cannot remove an open file
		err = os.Remove(file.Name())
	}
	writeErr := write(file)
	size, seekErr := file.Seek(0, io.SeekCurrent)
	s := &Spooled{SectionReader: io.NewSectionReader(file, 0, size), file: file}
	if err := errors.Join(err, writeErr, seekErr); err != nil {
		s.Close()
		return nil, fmt.Errorf("spool a large body: %w", err)
	}
	return s, nil
}

// Close frees the file, if there is one.
func (s *Spooled) Close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name()) // it has a name only on Windows
	}
}
