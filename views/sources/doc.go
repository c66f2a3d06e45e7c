// Package sources holds the views of the pages of sources, their set-up and their held requests.
package sources
