package backup

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
)

// A state file is a small JSON file beside the database. It holds what a restore must not take back in time.

// readStateFile returns the zero value when there is no such file.
func readStateFile[T any](path string) (state T) {
	saved, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(saved, &state)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("could not read a file in the data folder", "file", filepath.Base(path), "error", err)
	}
	return state
}

// writeStateFile replaces the file whole or not at all, also across a power cut.
func writeStateFile(path string, state any) error {
	saved, err := json.Marshal(state)
	if err != nil {
		return err
	}
	draft := path + ".new"
	if err := errors.Join(os.WriteFile(draft, saved, 0o600), syncPath(draft)); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(path))
}

// syncPath flushes a file or a folder. Never give it a database that is open.
func syncPath(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it can flush neither a folder nor a file that is open for reading
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
