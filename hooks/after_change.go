package hooks

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/worker"
)

// afterChange calls react, and wakes the loops, whenever a record of the collection is saved or deleted, and once for
// all those of one transaction.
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
	var open sync.Map // the transactions that will apply it when they end
	handler := func(e *core.RecordEvent) error {
		tx := e.App.TxInfo()
		ended := func(error) error {
			open.Delete(tx)
			if apply() != nil {
				retry.Wake()
			}
			return nil
		}
		if err := e.Next(); err != nil {
			return err
		}
		if tx == nil {
			return ended(nil)
		}
		if _, known := open.LoadOrStore(tx, true); !known {
			tx.OnComplete(ended)
		}
		return nil
	}
	in.app.OnRecordCreateExecute(collection).BindFunc(handler)
	in.app.OnRecordUpdateExecute(collection).BindFunc(handler)
	in.app.OnRecordDeleteExecute(collection).BindFunc(handler)
}
