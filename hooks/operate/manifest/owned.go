package manifest

import "slices"

// Owned is what a file decides, so that pages can say so. Its zero value owns nothing.
type Owned struct {
	// File is the file's path on the server.
	File string
	// Settings are the names of those on the settings page.
	Settings []string

	records []string // their ids
	groups  []string
}

// Record reports whether the file lists a source, a destination, a wording or an expectation.
func (o Owned) Record(id string) bool { return slices.Contains(o.records, id) }

// Digest reports whether the file says where and when the digest goes.
func (o Owned) Digest() bool { return slices.Contains(o.groups, digestGroup) }

// Backups reports whether the file has the backups' schedule and bucket.
func (o Owned) Backups() bool { return slices.Contains(o.groups, backupsGroup) }
