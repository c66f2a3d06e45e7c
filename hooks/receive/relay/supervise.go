package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/platform/worker"
)

// supervise creates what is missing in the broker, has it consumed, and notes the status.
func (s *Service) supervise(ctx context.Context) {
	defer s.session.stop()
	var log changeLog
	for {
		worker.Sleep(ctx, checkEvery, s.changed)
		status, problem, cause := s.checkBroker(ctx)
		if ctx.Err() != nil {
			return
		}
		log.note(problem, cause)
		s.shortOfRoom = s.shortOfRoom || noRoom(cause)
		switch {
		case problem == "":
			status.OK, status.Sentence = true, "Connected to the broker. What edges accept is being stored."
		case cause == nil:
			status.Sentence = problem
		default:
			status.Sentence = fmt.Sprintf("%s Cause: %v.", problem, cause)
		}
		s.mu.Lock()
		s.status = status
		s.mu.Unlock()
	}
}

// checkBroker is one round of supervise. It returns the most urgent problem, or "".
func (s *Service) checkBroker(ctx context.Context) (status Status, problem string, cause error) {
	js, err := s.link.jetStream()
	if err != nil {
		return status, "The broker cannot be reached. Requests sent straight to this node are still stored.", err
	}
	stream, consumer, err := s.ensureStream(ctx, js)
	if errors.Is(err, context.DeadlineExceeded) {
		return status, problemNoAnswer, nil
	}
	if err != nil {
		return status, "The stream cannot be opened. The brokers need JetStream, room for ONCEOVER_NATS_STREAM_SIZE, " +
			"and as many of them as ONCEOVER_NATS_REPLICAS.", err
	}
	info := stream.CachedInfo()
	if leaderless(info) {
		return status, problemNoAnswer, nil
	}
	s.mu.Lock()
	if !info.TimeStamp.IsZero() {
		s.skew = s.store.Clock.Now().Sub(info.TimeStamp)
	}
	status = statusOf(info, consumer.CachedInfo(), s.skew)
	stalled := s.stalled
	s.mu.Unlock()
	s.ensureSession(ctx, consumer)

	stuck, unread := s.backlog.stuck(ctx, stream, s.store.Clock.Now())
	unpublished := publishSources(ctx, js, s.sources.All(), s.config.Replicas)
	unapplied := s.applySettings(ctx, js, info)
	unswept := s.sweeper.step(ctx, stream, s.store.Clock.Now())
	switch {
	case stalled != nil:
		return status, "Requests from edges cannot be stored just now. They are safe in the stream.", stalled
	case stuck:
		status.Waiting = max(status.Waiting, 1) // the consumer does not count what it has given up on
		return status, problemStuck, nil
	case unread != nil:
		return status, "The stream cannot be read, so it is not known whether requests leave it.", unread
	case full(info):
		return status, problemFull, nil
	case unapplied != nil:
		return status, "The stream works, but ONCEOVER_NATS_REPLICAS and ONCEOVER_NATS_STREAM_SIZE cannot be applied to it.", unapplied
	case unpublished != nil:
		return status, "The sources cannot be sent to the edges, which keep the ones they have.", unpublished
	case unswept != nil:
		return status, "The stream works, but what is left of unfinished requests cannot be removed from it.", unswept
	case status.ReplicasUp < status.Replicas:
		return status, fmt.Sprintf("The stream works, but only %d of its %d brokers are up to date.", status.ReplicasUp, status.Replicas), nil
	}
	return status, "", nil
}

func statusOf(stream *jetstream.StreamInfo, consumer *jetstream.ConsumerInfo, skew time.Duration) Status {
	status := Status{Connected: true, Waiting: consumer.NumPending + uint64(consumer.NumAckPending),
		Bytes: int64(stream.State.Bytes), MaxBytes: stream.Config.MaxBytes, Replicas: stream.Config.Replicas, ReplicasUp: 1}
	if status.Waiting > 0 && stream.State.Msgs > 0 {
		status.OldestAt = stream.State.FirstTime.Add(skew)
	}
	if stream.Cluster != nil {
		for _, replica := range stream.Cluster.Replicas {
			// Under load a healthy replica is always a little behind.
			if !replica.Offline && (replica.Current || (replica.Active > 0 && replica.Active < askTimeout)) {
				status.ReplicasUp++
			}
		}
	}
	return status
}
