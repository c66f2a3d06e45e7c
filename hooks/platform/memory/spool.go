package memory

import (
	"bytes"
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
	file, err := os.CreateTemp(dir, ".spool-")
	if err != nil {
		return nil, fmt.Errorf("spool a large body: %w", err)
	}
	s := &Spooled{SectionReader: io.NewSectionReader(file, 0, int64(len(data))), file: file}
	if runtime.GOOS != "windows" { // which cannot remove an open file
		err = os.Remove(file.Name())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err != nil {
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
