package relay

// A broker, an account and a consumer may each have limits. What the relay asks
// for is cut to fit them here. A limit that it cannot meet shows in the status.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// What is fetched ahead of the database, and so held in memory, ends at about either size.
	aheadMessages = 2048
	aheadBytes    = 8 << 20
	// pullBytes is half of that, since the client asks again when half of a pull is left.
	pullBytes = aheadBytes / 2
	// pullExpiry is short because a pull is lost with the broker that holds it.
	pullExpiry = 2 * time.Second
	// minPullExpiry is the least that the client accepts.
	minPullExpiry = time.Second
)

// The broker's codes for errors that the client has no name for.
const (
	codeInvalidStream     jetstream.ErrorCode = 10052
	codeAckPendingTooHigh jetstream.ErrorCode = 10121
)

// pullLimits is the most that one pull asks for.
type pullLimits struct {
	messages, bytes int
	expiry          time.Duration
}

// limitsOf reads only the consumer, into which the broker copies its own max_request_batch.
func limitsOf(consumer jetstream.Consumer) pullLimits {
	config := consumer.CachedInfo().Config
	return pullLimits{
		messages: min(aheadMessages, cmp.Or(config.MaxRequestBatch, aheadMessages)),
		bytes:    min(pullBytes, cmp.Or(config.MaxRequestMaxBytes, pullBytes)),
		expiry:   min(pullExpiry, cmp.Or(config.MaxRequestExpires, pullExpiry)),
	}
}

func (l pullLimits) options() ([]jetstream.PullConsumeOpt, error) {
	if l.expiry < minPullExpiry {
		return nil, fmt.Errorf("the consumer's max_expires is %v, and must be %v or more", l.expiry, minPullExpiry)
	}
	var size jetstream.PullConsumeOpt = jetstream.PullMaxMessagesWithBytesLimit(l.messages, l.bytes)
	// A message larger than a pull's bytes would never be delivered, so a small count bounds memory instead.
	if l.bytes < maxMessage+headerRoom {
		size = jetstream.PullMaxMessages(min(l.messages, aheadBytes/maxMessage))
	}
	return []jetstream.PullConsumeOpt{size, jetstream.PullExpiry(l.expiry)}, nil
}

// createStream takes the broker's duplicate window if that is the shorter. A request
// that the stream then holds twice still counts once: the database knows its id.
func createStream(
	ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig,
) (jetstream.Stream, error) {
	stream, err := js.CreateStream(ctx, config)
	if hasCode(err, codeInvalidStream) {
		config.Duplicates = 0 // the broker's default, which is within its limit
		return js.CreateStream(ctx, config)
	}
	return stream, err
}

// createConsumer takes the broker's or the account's max_ack_pending if that is the lower.
func createConsumer(
	ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig,
) (jetstream.Consumer, error) {
	consumer, err := stream.CreateConsumer(ctx, config)
	if hasCode(err, codeAckPendingTooHigh) {
		config.MaxAckPending = 0 // the broker's default, which is within its limits
		return stream.CreateConsumer(ctx, config)
	}
	return consumer, err
}

// streamSize is the configured size, less the bucket's once the broker has been
// short of room. So the size may be set to all that the broker or the account has.
func (s *Service) streamSize() int64 {
	size := s.config.StreamSize.bytes()
	if s.shortOfRoom {
		return max(maxMessage, size-bucketBytes)
	}
	return size
}

// noRoom reads the text because a cluster gives every failure to place a stream one code.
func noRoom(err error) bool {
	cause, ok := errors.AsType[*jetstream.APIError](err)
	return ok && strings.Contains(cause.Description, "insufficient storage")
}

func hasCode(err error, code jetstream.ErrorCode) bool {
	cause, ok := errors.AsType[*jetstream.APIError](err)
	return ok && cause.ErrorCode == code
}
