package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A burst has allocated more than burst bytes. It is over once less than calm are allocated in calmFor.
	burst   = 64 << 20
	calm    = 8 << 20
	calmFor = 10 * time.Second
)

// ReleaseAfterBursts gives the system back the heap that each burst leaves, which Go's own collector would keep for
// minutes. It never returns.
func ReleaseAfterBursts() {
	var atLastLook, atLastRelease uint64
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for range time.Tick(calmFor) {
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atLastLook < calm && allocated-atLastRelease > burst {
			runtime.GC() // what a pool holds goes in the second collection
			debug.FreeOSMemory()
			atLastRelease = allocated
		}
		atLastLook = allocated
	}
}
