package web

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// expiring keeps the latest few values, each for a limited time. They may hold secrets, so a timer takes each out
// of memory. The library's own expiring cache does that with a goroutine that can never be stopped.
type expiring[K comparable, V any] struct {
	cache *lru.Cache[K, timed[V]]
	lasts time.Duration
}

type timed[V any] struct {
	value V
	timer *time.Timer
}

func newExpiring[K comparable, V any](size int, lasts time.Duration) expiring[K, V] {
	cache, _ := lru.NewWithEvict(size, func(_ K, old timed[V]) { old.timer.Stop() }) // fails only for a size under 1
	return expiring[K, V]{cache, lasts}
}

// add keeps a value under a key, unless the key has one. It returns the one that is kept.
func (c expiring[K, V]) add(key K, value V) V {
	timer := time.AfterFunc(c.lasts, func() { c.remove(key) })
	if earlier, found, _ := c.cache.PeekOrAdd(key, timed[V]{value, timer}); found {
		timer.Stop()
		return earlier.value
	}
	return value
}

func (c expiring[K, V]) get(key K) (V, bool) {
	kept, ok := c.cache.Peek(key)
	return kept.value, ok
}

func (c expiring[K, V]) remove(key K) { c.cache.Remove(key) }
