package relay

import (
	"context"
	"time"

	"onceover/hooks/platform/bucket"
)

// OldestQueued returns when the first message of a [Queue] was put there. It is zero with none, and when the bucket
// does not say.
func OldestQueued(ctx context.Context, b *bucket.Bucket) time.Time {
	if objects, err := b.List(ctx, queueFolder, 1); err == nil && len(objects) > 0 {
		return objects[0].Modified
	}
	return time.Time{}
}
