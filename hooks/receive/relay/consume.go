package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// linger is how long a batch waits for a further message before it is stored.
const linger = time.Millisecond

var errRestoring = errors.New("the inbox is being restored or stopped")

// session is the consuming of one consumer. An acknowledgement names only a place
// in the stream, so a session must end before the stream is made anew: it would
// acknowledge whatever request has that place now.
type session struct {
	consumer time.Time // when it was created
	limits   pullLimits
	cancel   context.CancelFunc
	ended    chan struct{}
}

func (n *session) stop() {
	if n.cancel != nil {
		n.cancel()
		<-n.ended
	}
}

// ensureSession starts a session, unless one runs for this consumer and its present limits.
func (s *Service) ensureSession(ctx context.Context, consumer jetstream.Consumer) {
	created := consumer.CachedInfo().Created
	limits := limitsOf(consumer)
	select {
	case <-s.session.ended:
	default:
		if created.Equal(s.session.consumer) && limits == s.session.limits {
			return
		}
	}
	s.session.stop()
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	s.session = session{consumer: created, limits: limits, cancel: cancel, ended: ended}
	go func() {
		defer close(ended)
		defer cancel()
		s.setStalled(s.consume(ctx, consumer))
	}()
}

// consume stores messages until ctx ends, the consumer is gone or the broker refuses
// a pull. It does not use Fetch, whose end overtakes the messages of a replicated consumer.
func (s *Service) consume(ctx context.Context, consumer jetstream.Consumer) error {
	options, err := limitsOf(consumer).options()
	if err != nil {
		return err
	}
	ctx, release := memory.Scope(ctx)
	defer release()
	refused := make(chan error, 1)
	options = append(options, jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
		if !transient(err) {
			select {
			case refused <- fmt.Errorf("the broker refuses to deliver them: %w", err):
			default:
			}
		}
	}))
	messages := make(chan jetstream.Msg)
	pulling, err := consumer.Consume(func(message jetstream.Msg) {
		select {
		case messages <- message:
		case <-ctx.Done():
		}
	}, options...)
	if err != nil {
		return err
	}
	defer pulling.Stop()
	s.setStalled(nil)
	closed := pulling.Closed()
	silence := time.NewTimer(linger)
	defer silence.Stop()
	var pending batch
	for ctx.Err() == nil {
		select {
		case message := <-messages:
			s.retry(ctx, func() error { return s.read(ctx, message, &pending) })
			silence.Reset(linger)
			if !pending.full() {
				continue
			}
		case <-silence.C:
		case err := <-refused:
			return err
		case <-closed:
			if len(refused) > 0 { // some refusals also close the subscription
				return <-refused
			}
			return nil
		case <-ctx.Done():
		}
		s.retry(ctx, func() error { return s.settle(ctx, &pending) })
	}
	return nil
}

// transient reports whether the client, or the next session, recovers from a failed
// pull unaided. If such a failure lasts, it shows as a backlog that does not move.
func transient(err error) bool {
	return slices.ContainsFunc([]error{
		jetstream.ErrNoHeartbeat, jetstream.ErrConsumerLeadershipChanged, jetstream.ErrConsumerDeleted,
		jetstream.ErrServerShutdown, jetstream.ErrConnectionClosed, nats.ErrNoResponders, nats.ErrReconnectBufExceeded,
	}, func(known error) bool { return errors.Is(err, known) })
}

// retry repeats a step until it works. Meanwhile nothing is acknowledged, and
// the requests keep their order.
func (s *Service) retry(ctx context.Context, step func() error) {
	for ctx.Err() == nil {
		err := step()
		s.setStalled(err)
		if err == nil {
			return
		}
		worker.Sleep(ctx, checkEvery, nil)
	}
}

func (s *Service) setStalled(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stalled = cause
}

// read adds a message to the batch, with its parts if it has any.
func (s *Service) read(ctx context.Context, message jetstream.Msg, pending *batch) error {
	meta, err := message.Metadata()
	if err != nil {
		return err
	}
	next := store.RelayDeadLetter{Key: message.Headers().Get(jetstream.MsgIDHeader), Message: message.Data()}
	s.mu.Lock()
	next.QueuedAt = meta.Timestamp.Add(s.skew)
	s.mu.Unlock()
	if parts := partsOf(message); parts > 0 {
		stored, err := s.store.Relayed(ctx, next.Key)
		if err != nil {
			return err
		}
		if stored { // and its parts may be gone
			pending.messages = append(pending.messages, message)
			return nil
		}
		if err := s.gather(ctx, &next, parts); err != nil {
			return err
		}
	} else if !inbound.RequestIDForm.MatchString(next.Key) {
		next.Key = fmt.Sprintf("%d@%d", meta.Sequence.Stream, meta.Timestamp.UnixNano())
	}
	pending.add(s.entryOf(next))
	pending.messages = append(pending.messages, message)
	return nil
}

// partsOf returns how many parts a message stands for, or 0 when it is whole.
func partsOf(message jetstream.Msg) int {
	parts, err := strconv.Atoi(message.Headers().Get(partsHeader))
	if err != nil || !inbound.RequestIDForm.MatchString(message.Headers().Get(jetstream.MsgIDHeader)) {
		return 0
	}
	return parts
}

func (s *Service) gather(ctx context.Context, into *store.RelayDeadLetter, parts int) error {
	js, err := s.link.jetStream()
	if err != nil {
		return err
	}
	stream, err := js.Stream(ctx, streamName)
	if err != nil {
		return err
	}
	// A large message counts against the memory budget until it is stored, as a stored body does while it is read.
	if parts > memory.Large/partSize {
		if err := s.store.Memory.Hold(ctx, int64(min(parts, maxWhole/partSize))*partSize); err != nil {
			return err
		}
	}
	var whole bool
	into.Message, whole, err = gatherParts(ctx, stream, into.Key, parts)
	if !whole {
		into.Reason = reasonIncomplete
	}
	return err
}

// settle stores a batch, keeps what cannot be stored as dead letters, and only then
// acknowledges. After an error the stream still has every message.
func (s *Service) settle(ctx context.Context, pending *batch) error {
	if err := s.storeAll(pending.entries); err != nil {
		return err
	}
	for _, message := range pending.messages {
		if js, err := s.link.jetStream(); err == nil && partsOf(message) > 0 {
			dropParts(ctx, js, message.Headers().Get(jetstream.MsgIDHeader))
		}
		_ = message.Ack() // if this is lost, the redelivery changes nothing
	}
	*pending = batch{}
	memory.Release(ctx)
	return nil
}
