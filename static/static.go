// Package static embeds the pages' styles, script and icon. The files under
// lib are released copies of htmx 4.0.1 and modern-normalize 3.0.1.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
)

// Files is served under /static/.
//
//go:embed *.css *.js *.svg lib
var Files embed.FS

//go:embed dashboard
var dashboard embed.FS

// Dashboard is the extension for PocketBase's dashboard.
func Dashboard() fs.FS {
	folder, _ := fs.Sub(dashboard, "dashboard") // fails only on a malformed name
	return folder
}

// URL returns a file's address, which changes with its content, so that
// browsers may keep it for good.
func URL(name string) string {
	content, _ := Files.ReadFile(name) // a wrong name shows as a 404
	return fmt.Sprintf("/static/%s?v=%.4x", name, sha256.Sum256(content))
}

// URLs returns the addresses of the files that match a pattern, in the order of their names.
func URLs(pattern string) (urls []string) {
	names, _ := fs.Glob(Files, pattern) // fails only on a malformed pattern
	for _, name := range names {
		urls = append(urls, URL(name))
	}
	return urls
}
