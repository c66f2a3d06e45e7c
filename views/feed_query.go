package views

import "onceover/hooks/insight/search"

// Query is the feed's search and filters, as they stand in its URL.
type Query = search.Query
