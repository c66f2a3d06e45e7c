package intake

import (
	"runtime"
	"sync"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/memory"
	"onceover/hooks/source"
)

const (
	// tinyBody and less is parsed at once, unless it is compressed.
	tinyBody = 4 << 10
	// ordinaryBody is more than nearly every event takes.
	ordinaryBody = 64 << 10
	// hugeBody is so large that a few copies of it fill a small host.
	hugeBody = 8 << 20
)

// parsers bounds how many bodies are parsed at once. The memory budget counts only their bytes, and parsing
// can take several times that. Each size has a queue of its own, so that no ordinary event waits for a costly one.
type parsers struct {
	once                            sync.Once
	ordinary, packed, medium, large chan struct{}
}

// enter waits for a turn to parse a body of this size, or to measure one that is packed.
func (p *parsers) enter(size int64, packed bool) (leave func()) {
	p.once.Do(func() {
		p.ordinary = make(chan struct{}, 16*runtime.GOMAXPROCS(0)) // some may be waiting for a certificate
		p.packed = make(chan struct{}, 4)
		p.medium = make(chan struct{}, 4)
		p.large = make(chan struct{}, 1)
	})
	queue := p.ordinary
	switch {
	case size > memory.Large:
		queue = p.large
	case packed:
		queue = p.packed
	case size > ordinaryBody:
		queue = p.medium
	}
	queue <- struct{}{}
	if size > hugeBody {
		runtime.GC() // or the last one's copies would still be there while this one's are made
	}
	return func() { <-queue }
}

// parse checks a request and finds its events. reserved is what its unpacked body takes of the memory budget,
// which the caller releases.
func (h *Handler) parse(
	s *source.Source, request preset.Request, settings preset.Settings,
) (result preset.Result, reserved int64, refusal *preset.Refusal) {
	if len(request.Body) <= tinyBody && !isPacked(request) {
		result, refusal = s.Preset.Receive(request, settings)
		return result, 0, refusal
	}
	return h.parseInTurn(s, request, settings)
}

func (h *Handler) parseInTurn(
	s *source.Source, request preset.Request, settings preset.Settings,
) (result preset.Result, reserved int64, refusal *preset.Refusal) {
	leave := h.parsers.enter(int64(len(request.Body)), isPacked(request))
	defer func() { leave() }()
	request.Room = payload.Room{Limit: h.Memory.MaxBody(), Take: func(size int64) bool {
		if !h.Memory.Grow(0, size) {
			return false
		}
		reserved += size
		// Only now is it known which queue a compressed body belongs in.
		leave()
		leave = h.parsers.enter(size, false)
		return true
	}}
	result, refusal = s.Preset.Receive(request, settings)
	return result, reserved, refusal
}

func isPacked(request preset.Request) bool { return request.Header["Content-Encoding"] != nil }
