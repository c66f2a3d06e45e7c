package intake

import "github.com/pocketbase/pocketbase/core"

// BindRules keeps events from being made anywhere but here.
func BindRules(app core.App) {
	app.OnRecordCreateRequest("events").BindFunc(refuseNewEvent)
}

// refuseNewEvent keeps events from being made anywhere but intake, where they
// get their body, their place in the totals and their forwards.
func refuseNewEvent(e *core.RecordRequestEvent) error {
	return e.BadRequestError("Events are made by intake. Post the payload to /webhook instead.", nil)
}
