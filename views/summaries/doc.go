// Package summaries holds the views of the pages of summaries and wordings.
package summaries
