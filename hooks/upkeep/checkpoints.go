package upkeep

import (
	"context"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/worker"
)

const checkpointGap = 40 * time.Millisecond

// Checkpoints returns the job that keeps checkpoints out of senders' way. Wake it
// after a commit; it then goes on for as long as anything writes.
func Checkpoints(s *store.Store) worker.Job {
	var next time.Time
	var before int
	return worker.Step("checkpoints", worker.Prompt, func(context.Context) (time.Time, error) {
		if time.Now().Before(next) {
			return next, nil
		}
		pages, err := s.CheckpointAhead()
		if next = time.Now().Add(checkpointGap); pages == before {
			return time.Time{}, err
		}
		before = pages
		return next, err
	})
}
