package intake

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
)

const (
	// MaxBody is the largest body that may be allowed, which is GitHub's own maximum.
	MaxBody = 25 << 20

	// The first freeBytes of each body do not count against the memory budget, so a flood of large uploads
	// cannot get an ordinary event refused. They cost about what the connection itself does.
	freeBytes = 32 << 10

	// An upload is cut off if it pauses for stallTimeout, or falls that far behind minRate, in bytes a second.
	// So a stalled or trickling one cannot keep its share of the memory budget.
	stallTimeout = 30 * time.Second
	minRate      = 128 << 10
	// maxDiscarded is how much of a refused body is read so that its answer arrives.
	maxDiscarded = 4 * MaxBody
)

// readBody reads a whole body. The buffer grows only as bytes really arrive, so
// announcing a large body reserves nothing. The caller sets the first read
// deadline, and releases what was reserved.
func (h *Handler) readBody(
	w http.ResponseWriter, r *http.Request,
) (body []byte, reserved int64, refusal *preset.Refusal) {
	limit := h.Memory.MaxBody()
	if r.ContentLength > limit {
		return nil, 0, tooLarge(limit)
	}
	// One byte more than expected lets the last read see the end.
	most := limit + 1
	if r.ContentLength >= 0 {
		most = r.ContentLength + 1
	}
	body = make([]byte, 0, min(most, freeBytes))
	stopwatch := clock.Start()
	for {
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case int64(len(body)) > limit:
			return nil, reserved, tooLarge(limit)
		case errors.Is(err, io.EOF):
			return body, reserved, nil
		case err != nil:
			return nil, reserved, cutOff(err)
		}
		behind := stopwatch.Elapsed() - time.Duration(len(body))*time.Second/minRate
		allowRead(w, stallTimeout-max(0, behind))
		if len(body) < cap(body) {
			continue
		}
		size := min(most, 4*int64(cap(body)))
		if !h.Memory.Grow(reserved, size) {
			return nil, reserved, unavailable("Too many large requests are arriving at once.")
		}
		body = append(make([]byte, 0, size), body...)
		reserved = size
	}
}

// allowRead replaces the server's own deadline for reading the request.
func allowRead(w http.ResponseWriter, d time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(clock.Deadline(d)) // fails only on a closed connection
}

// discard reads what is left of a refused body, after its answer has gone out.
// Closing at once would reset the connection, and a sender that reads only when
// it has finished writing would never learn why it was refused.
func discard(w http.ResponseWriter, r *http.Request) {
	if http.NewResponseController(w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscarded) // ends by the read deadline at the latest
	}
}

func tooLarge(limit int64) *preset.Refusal {
	return &preset.Refusal{Status: http.StatusRequestEntityTooLarge, Kind: "limit",
		Message: "The body is larger than the limit of " +
			humanize.IBytes(uint64(limit)) + ". Send a smaller one, or split the batch."}
}

func cutOff(err error) *preset.Refusal {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &preset.Refusal{Status: http.StatusRequestTimeout, Kind: "unreadable",
			Message: "The body stopped arriving, or came too slowly. Send it again."}
	}
	return &preset.Refusal{Status: http.StatusBadRequest, Kind: "unreadable",
		Message: "The connection ended before the whole body had arrived. Send it again."}
}
