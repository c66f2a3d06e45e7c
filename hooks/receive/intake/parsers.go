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
	return func() { <-queue }
}

// share is what a request holds of the memory budget, beyond the bytes that it came as, until it is answered.
type share struct {
	budget   *memory.Budget
	unpacked int64
	endTurn  func() // nil unless its body is huge
}

func (s *share) awaitTurn(size int64) {
	if size > memory.Huge && s.endTurn == nil {
		s.endTurn = s.budget.SendersTurn()
	}
}

func (s *share) release() {
	s.budget.Release(s.unpacked)
	if s.endTurn != nil {
		s.endTurn()
	}
}

// parse checks a request and finds its events. The caller releases what it adds to held.
func (h *Handler) parse(
	s *source.Source, request preset.Request, settings preset.Settings, held *share,
) (preset.Result, *preset.Refusal) {
	if len(request.Body) <= tinyBody && !isPacked(request) {
		return s.Preset.Receive(request, settings)
	}
	held.awaitTurn(int64(len(request.Body)))
	leave := h.parsers.enter(int64(len(request.Body)), isPacked(request))
	defer func() { leave() }()
	request.Room = payload.Room{Limit: h.Memory.MaxBody(), Take: func(size int64) bool {
		// Only now is it known which queue a compressed body belongs in.
		leave()
		held.awaitTurn(size)
		leave = h.parsers.enter(size, false)
		if !h.Memory.Grow(0, size) {
			return false
		}
		held.unpacked += size
		return true
	}}
	return s.Preset.Receive(request, settings)
}

func isPacked(request preset.Request) bool { return request.Header["Content-Encoding"] != nil }
