package forward

import (
	"cmp"
	"context"
	"errors"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// mailTimeout is for a digest that goes to addresses of its own.
const mailTimeout = 30 * time.Second

// TakesMessages reports whether a destination exists and can get the digest.
func (f *Forwarder) TakesMessages(ctx context.Context, destinationID string) (bool, error) {
	d, err := f.Destination(ctx, destinationID)
	return err == nil && d.Kind().IsChat(), ignoreNotFound(err)
}

// SendDigest makes one try, and returns the wait that a refusal asked for. Its errors are for a page. It counts
// toward no destination's health, since no event waits for it.
func (f *Forwarder) SendDigest(
	ctx context.Context, to store.Digest, id string, message chat.Message,
) (retryAfter time.Duration, err error) {
	if to.DestinationID == "" {
		sender := *f.sender
		sender.Timeout = mailTimeout
		result, err := sender.SendMessage(ctx, store.Destination{Format: kind.Email.Name, URL: to.Mailto}, id, message)
		return result.RetryAfter, cmp.Or(err, result.Err)
	}
	d, err := f.Destination(ctx, to.DestinationID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return 0, errors.New("its destination was deleted")
	case err != nil:
		return 0, err
	case !d.Kind().IsChat():
		return 0, errors.New("its destination no longer takes chat messages or e-mail")
	case d.Paused:
		return 0, errors.New("its destination is paused")
	}
	result, err := f.sender.SendMessage(ctx, d.Destination, id, message)
	if err != nil || result.Outcome == kind.Delivered {
		return 0, err
	}
	return result.RetryAfter, errors.New(result.Text)
}
