package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A message that is too large for the broker travels as parts in the same
// stream, followed by an empty message that says how many there are. Unlike the
// object store, this shares the stream's limit and replicas and leaves no
// tombstone behind. It is the same in every version of the format.
const (
	partsHeader = "Onceover-Parts"
	partSize    = 512 << 10
	// maxMessage is the stream's limit on one message, and the broker's default.
	maxMessage = 1 << 20
	// maxWhole is more than a body of 25 MiB with the ids and lines of 10,000 events.
	maxWhole = 64 << 20
	// sweepEvery is longer than any edge takes to publish one request.
	sweepEvery = 2 * publishLimit
)

func partSubject(requestID string, n int) string {
	return partsPrefix + requestID + "." + strconv.Itoa(n)
}

// gatherParts returns a request's parts joined, as far as the broker has them.
func gatherParts(
	ctx context.Context, stream jetstream.Stream, requestID string, count int,
) (data []byte, whole bool, err error) {
	for n := range count {
		part, err := stream.GetLastMsgForSubject(ctx, partSubject(requestID, n))
		if errors.Is(err, jetstream.ErrMsgNotFound) || len(data) > maxWhole {
			return data, false, nil
		}
		if err != nil {
			return nil, false, fmt.Errorf("fetch a part: %w", err)
		}
		if n == 0 {
			data = slices.Grow(data, min(maxWhole, min(count, maxWhole)*len(part.Data)))
		}
		data = append(data, part.Data...)
	}
	return data, true, nil
}

// dropParts removes a request's parts. What it misses, the sweeper finds.
func dropParts(ctx context.Context, js jetstream.JetStream, requestID string) {
	if stream, err := js.Stream(ctx, streamName); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(partsPrefix+requestID+".*"))
	}
}

// sweeper removes the parts of requests that an edge never finished. It notes the stream's last sequence
// number twice, sweepEvery apart. A request with a part before the first number was finished or given up
// before the second. So once no request before the second is waiting, nothing needs the parts before the
// first.
type sweeper struct {
	every   time.Duration
	created time.Time // of the stream that the marks are in
	marked  time.Time
	marks   [2]uint64
}

func (s *sweeper) step(ctx context.Context, stream jetstream.Stream, now time.Time) error {
	info := stream.CachedInfo()
	if !info.Created.Equal(s.created) || info.State.LastSeq < s.marks[1] {
		s.created, s.marked, s.marks = info.Created, time.Time{}, [2]uint64{}
	}
	if now.Sub(s.marked) < s.every {
		return nil
	}
	if s.marks[0] > 0 && info.State.Msgs > 0 && info.State.FirstSeq <= s.marks[0] {
		oldest, err := oldestRequest(ctx, stream)
		if err == nil && oldest.Sequence <= s.marks[1] {
			return nil
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		parts := jetstream.WithPurgeSubject(partsPrefix + ">")
		if err := stream.Purge(ctx, parts, jetstream.WithPurgeSequence(s.marks[0]+1)); err != nil {
			return err
		}
	}
	s.marked, s.marks = now, [2]uint64{s.marks[1], info.State.LastSeq}
	return nil
}
