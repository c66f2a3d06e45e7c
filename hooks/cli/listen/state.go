package listen

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// state is what outlives a run.
type state struct {
	Source string `json:"source"`
	Cursor string `json:"cursor"`
	// Since is the last run's --since. The same command again goes on from the cursor.
	Since string `json:"since,omitempty"`
	// These are made up once, so that the app's settings stay right. They differ only under a public-key scheme.
	Preset    string `json:"preset,omitempty"`
	Signing   string `json:"signing_secret,omitempty"`
	Verifying string `json:"secret,omitempty"`

	path string
}

// loadState reads the file at path. With no path, each identity has its own file.
func loadState(path string, identity ...string) (s state, err error) {
	s.path = path
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return s, fmt.Errorf("name a file for the cursor with --state: %w", err)
		}
		sum := sha256.Sum256([]byte(strings.Join(identity, "\n")))
		s.path = filepath.Join(dir, "onceover", fmt.Sprintf("listen-%x.json", sum[:6]))
	}
	text, err := os.ReadFile(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(bytes.TrimSpace(text)) == 0:
		return s, nil
	case err != nil:
		return s, fmt.Errorf("read the cursor: %w", err)
	}
	if err := json.Unmarshal(text, &s); err != nil || s.Cursor == "" {
		return s, fmt.Errorf("%s is not a file that listen wrote; delete it, or name another with --state", s.path)
	}
	return s, nil
}

// save replaces the file whole, so that a kill leaves the old cursor or the new one.
func (s *state) save() error {
	text, _ := json.MarshalIndent(s, "", "  ") // texts always encode
	err := os.MkdirAll(filepath.Dir(s.path), 0o700)
	if err == nil {
		err = os.WriteFile(s.path+".new", append(text, '\n'), 0o600)
	}
	if err == nil {
		err = os.Rename(s.path+".new", s.path)
	}
	if err != nil {
		return fmt.Errorf("save the cursor: %w", err)
	}
	return nil
}

func (s *state) moveTo(cursor string) error {
	if cursor == s.Cursor {
		return nil
	}
	s.Cursor = cursor
	return s.save()
}
