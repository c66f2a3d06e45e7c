// Package admin holds the views of the status, settings, backups and the digest.
package admin
