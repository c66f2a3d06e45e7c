package datafolder

import (
	"context"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const checkpointGap = 40 * time.Millisecond

// Checkpoints returns the job that keeps checkpoints out of senders' way. Wake it
// after a commit; it then goes on for as long as anything writes.
func Checkpoints(s *store.Store) worker.Job {
	var due time.Duration // monotonic
	var before int        // the size of the log at the last step
	return worker.Step("checkpoints", worker.Prompt, func(context.Context) (time.Time, error) {
		if wait := due - s.Clock.Monotonic(); wait > 0 {
			return s.Clock.Now().Add(wait), nil
		}
		pages, err := s.CheckpointAhead()
		due = s.Clock.Monotonic() + checkpointGap
		if pages == before {
			return time.Time{}, err
		}
		before = pages
		return s.Clock.Now().Add(checkpointGap), err
	})
}
