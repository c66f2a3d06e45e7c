package relay

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// stuckAfter is how long one request may be the oldest. It allows for an election of the brokers' leader,
// and the redelivery that follows.
const stuckAfter = 3 * ackWait

const problemStuck = "Requests wait in the stream, and the oldest is not leaving it. Check that the consumer " + consumerName +
	" is neither paused nor edited, and that this node's NATS user may pull and acknowledge. A deleted consumer is made anew, and loses nothing."

// backlog notices when requests stop leaving the stream, whatever the cause. It
// watches the stream's oldest request, since the consumer's counts may be what is wrong.
type backlog struct {
	limit time.Duration

	sequence uint64    // of the oldest request at the last look
	queuedAt time.Time // tells it from one with that sequence in an earlier stream
	since    time.Time // when it became the oldest; monotonic, so a step of the clock changes nothing
}

// stuck reports whether one request has been the oldest for the limit. A long backlog that moves is not stuck.
func (b *backlog) stuck(ctx context.Context, stream jetstream.Stream, now time.Time) (bool, error) {
	if stream.CachedInfo().State.Msgs == 0 {
		return false, nil
	}
	oldest, err := oldestRequest(ctx, stream)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if oldest.Sequence != b.sequence || !oldest.Time.Equal(b.queuedAt) {
		b.sequence, b.queuedAt, b.since = oldest.Sequence, oldest.Time, now
	}
	return now.Sub(b.since) >= b.limit, nil
}

// oldestRequest passes over parts. It returns jetstream.ErrMsgNotFound when no request waits.
func oldestRequest(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
	return stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(requestsSubject))
}
