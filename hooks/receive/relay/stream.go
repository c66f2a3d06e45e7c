package relay

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// ackWait is how soon what a killed main node had fetched is delivered again.
	ackWait = 5 * time.Second
	// duplicateWindow is how long the broker remembers a message's id, in memory.
	// It is longer than an edge's retries last.
	duplicateWindow = 30 * time.Second
)

// ensureStream returns the stream and its consumer, and creates whichever is missing.
func (s *Service) ensureStream(
	ctx context.Context, js jetstream.JetStream,
) (jetstream.Stream, jetstream.Consumer, error) {
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		s.session.stop()
		stream, err = createStream(ctx, js, jetstream.StreamConfig{
			Name: streamName, Description: "Requests that Onceover's edges have accepted",
			Subjects:  []string{requestsSubject, partsPrefix + ">"},
			Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, Storage: jetstream.FileStorage,
			MaxBytes: s.streamSize(), MaxMsgSize: maxMessage, Replicas: s.config.Replicas, Duplicates: duplicateWindow,
		})
	}
	if err != nil {
		return nil, nil, err
	}
	consumer, err := stream.Consumer(ctx, consumerName)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = createConsumer(ctx, stream, jetstream.ConsumerConfig{
			Durable: consumerName, FilterSubject: requestsSubject,
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: aheadMessages,
		})
	}
	return stream, consumer, err
}

// applySettings brings the stream in line with the settings, and undoes any edit
// that would let it drop a request.
func (s *Service) applySettings(ctx context.Context, js jetstream.JetStream, info *jetstream.StreamInfo) error {
	config := info.Config
	size := s.streamSize()
	if config.Retention != jetstream.WorkQueuePolicy {
		return errors.New("it is not a work queue; delete it once nothing waits, and it is made anew")
	}
	// The broker drops messages to fit a lower limit, so that waits for an emptier stream.
	var postponed error
	if (size < config.MaxBytes || config.MaxBytes < 0) && int64(info.State.Bytes) > size/4 {
		size = config.MaxBytes
		postponed = errors.New("it holds too much to shrink yet")
	}
	if config.MaxBytes == size && config.Replicas == s.config.Replicas && config.Discard == jetstream.DiscardNew &&
		config.MaxAge == 0 && config.MaxMsgsPerSubject < 0 {
		return postponed
	}
	config.MaxBytes, config.Replicas = size, s.config.Replicas
	config.Discard, config.MaxAge, config.MaxMsgsPerSubject = jetstream.DiscardNew, 0, -1
	_, err := js.UpdateStream(ctx, config)
	return err
}
