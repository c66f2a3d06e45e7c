package stream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A cursor is a place in the log and the epoch that holds it. Readers treat it as opaque.

// The cursors that a reader can write itself.
const (
	fromStart = "start"
	fromEnd   = "end"
)

// Why a cursor cannot be followed: the values of [Gap.Reason].
const (
	Restored   = "restored"
	Pruned     = "pruned"
	Unreadable = "unreadable"
)

// Gap is the answer to a cursor that cannot be followed without silently missing or repeating events.
type Gap struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
	Reason  string `json:"reason"`
	// Next is where to go on, without missing any event that can still be read.
	Next string `json:"next"`
}

func (g *Gap) Error() string { return g.Message }

var errCursor = errors.New("after is not a cursor; give the next of an earlier answer, end for new events only, or nothing to begin at the start")

func (s *Service) cursorAt(ctx context.Context, seq int64) (string, error) {
	epoch, err := s.store.EpochOf(ctx, seq)
	return strconv.FormatInt(epoch, 36) + "-" + strconv.FormatInt(seq, 10), err
}

// placeOf returns a cursor's place in a log that ends at end.
func (s *Service) placeOf(ctx context.Context, cursor string, end int64) (int64, error) {
	epochText, seqText, _ := strings.Cut(cursor, "-")
	epoch, epochErr := strconv.ParseInt(epochText, 36, 64)
	seq, seqErr := strconv.ParseUint(seqText, 10, 63)
	if epochErr != nil || seqErr != nil {
		return 0, errCursor
	}
	ours, err := s.store.EpochOf(ctx, int64(seq))
	if err != nil || ours == epoch && int64(seq) <= end {
		return int64(seq), err
	}
	fork, err := s.store.Fork(ctx, epoch)
	if err != nil {
		return 0, err
	}
	return 0, s.gap(ctx, Restored, min(fork, int64(seq)),
		"This cursor is from before a restore, or from another inbox. Some events that were read with it are no longer here, and may come again.")
}

func (s *Service) gap(ctx context.Context, reason string, resume int64, message string) error {
	next, err := s.cursorAt(ctx, resume)
	if err != nil {
		return fmt.Errorf("make a cursor: %w", err)
	}
	return &Gap{Status: http.StatusGone, Message: message, Reason: reason, Next: next}
}
