package hooks

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/worker"
)

// afterChange calls react, and wakes the loops, whenever a record of the collection is saved or deleted.
// If react fails, a background job retries it until it works; otherwise a secret that was just retired
// would stay accepted.
func (in *inbox) afterChange(collection string, react func() error) {
	var owed atomic.Bool
	apply := func() error {
		defer in.wake()
		owed.Store(false)
		err := react()
		if err != nil {
			owed.Store(true)
		}
		return err
	}
	retry := in.loop(worker.Step("apply a change to "+collection, worker.Prompt, func(context.Context) (time.Time, error) {
		if !owed.Load() {
			return time.Time{}, nil
		}
		return time.Time{}, apply()
	}))
	handler := func(e *core.RecordEvent) error {
		if apply() != nil {
			retry.Wake()
		}
		return e.Next()
	}
	in.app.OnRecordAfterCreateSuccess(collection).BindFunc(handler)
	in.app.OnRecordAfterUpdateSuccess(collection).BindFunc(handler)
	in.app.OnRecordAfterDeleteSuccess(collection).BindFunc(handler)
}
