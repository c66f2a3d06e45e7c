// Package events holds the views of the feed, each event and story, and what needs attention.
package events
