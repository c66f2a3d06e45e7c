package store

// ForwardPlans gives, for each query that runs beside a huge backlog, the search that it must use.
var ForwardPlans = map[string]string{
	dueForwardsSQL:             "forwards_due (outbox=? AND due>? AND due<?)",
	nextForwardSQL:             "forwards_due (outbox=? AND due>?)",
	dueAtEndSQL("ASC"):         "forwards_state (outbox=? AND state=?)",
	dueAtEndSQL("DESC"):        "forwards_state (outbox=? AND state=?)",
	forwardsInSQL:              "forwards_state (outbox=? AND state=? AND",
	destinationsSQL:            "forwards_state (outbox=? AND state=?)",
	forwardsOfSQL:              "PRIMARY KEY (seq=?)",
	requeueForwardsSQL:         "forwards_failing (outbox=? AND tried_at<?)",
	leastRecentlyTriedSQL:      "forwards_due (outbox=? AND due>?)",
	awaitingSummarySQL:         "forwards_due (outbox=? AND due>? AND due<?)",
	firstInSQL(ForwardPending): "forwards_state (outbox=? AND state=?)",
	finishForwardSQL:           "PRIMARY KEY (seq>? AND seq<?)",
	skipForwardSQL:             "PRIMARY KEY (seq>? AND seq<?)",
	hastenSQL:                  "forwards_failing (outbox=? AND tried_at>?)",
	clearForwardsSQL:           "forwards_state (outbox=?)",

	`SELECT EXISTS (SELECT 1 FROM forwards WHERE seq = ? AND state = 'pending')`: "PRIMARY KEY (seq=?)",
}
