package intake

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// The limits of what is held.
const (
	MaxHeldBody = 1 << 20

	heldPerSource, heldBytesPerSource = 2000, 16 << 20
	heldInAll, heldBytesInAll         = 10_000, 64 << 20
)

// usage is an amount of held requests.
type usage struct{ requests, bytes int64 }

// within reports whether u takes at most a fraction of a limit.
func (u usage) within(limit usage, fraction float64) bool {
	return float64(u.requests) <= fraction*float64(limit.requests) && float64(u.bytes) <= fraction*float64(limit.bytes)
}

// room counts the held requests at four levels: in all, by source, by peer (the client's network) and by
// shape (see shareOf). Each level has a limit. Nothing is ever evicted, so a flood cannot push out a real
// sender's request, and the narrower limits keep one flood from filling a source's whole allowance.
type room map[store.HeldShare]usage

// levelsOf returns the four keys that a request counts under, from the widest. A zero field means "any",
// which is why shareOf never gives a hash of 0.
func levelsOf(s store.HeldShare) [4]store.HeldShare {
	return [4]store.HeldShare{{}, {SourceID: s.SourceID}, {SourceID: s.SourceID, Peer: s.Peer}, s}
}

func (r room) add(share store.HeldShare, more usage) {
	for _, key := range levelsOf(share) {
		r[key] = usage{r[key].requests + more.requests, r[key].bytes + more.bytes}
	}
}

// fits reports whether there is room for one more request.
func (r room) fits(share store.HeldShare, bytes int64) bool {
	var after [4]usage
	for i, key := range levelsOf(share) {
		after[i] = usage{r[key].requests + 1, r[key].bytes + bytes}
	}
	all, source, peer, shape := after[0], after[1], after[2], after[3]
	inAll, perSource := usage{heldInAll, heldBytesInAll}, usage{heldPerSource, heldBytesPerSource}
	// The last quarter of the whole is for sources that hold little.
	return all.within(inAll, 1) && (all.within(inAll, 0.75) || source.within(perSource, 0.1)) &&
		source.within(perSource, 1) && peer.within(perSource, 0.75) && shape.within(perSource, 0.5)
}

// shareOf tells senders apart as well as can be done without a check: by where
// a request came from, and by its headers' names and the reason for its refusal.
func shareOf(sourceID string, r *http.Request, refusal *preset.Refusal) store.HeldShare {
	shape := strings.Join(append(slices.Sorted(maps.Keys(r.Header)), r.UserAgent(), refusal.Kind), "\n")
	return store.HeldShare{SourceID: sourceID,
		Peer: int64(xxhash.Sum64String(sourceID+networkOf(r).String()) | 1), Shape: int64(xxhash.Sum64String(shape) | 1)}
}

// networkOf returns the client's network. A peer with a private address is taken
// for a proxy, whose own entry in X-Forwarded-For is the last.
func networkOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // all that cannot be read count as one network
	address := peer.Addr().Unmap()
	if lines := r.Header["X-Forwarded-For"]; len(lines) > 0 && (address.IsPrivate() || address.IsLoopback()) {
		last := lines[len(lines)-1]
		if client, err := netip.ParseAddr(strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])); err == nil {
			address = client.Unmap()
		}
	}
	bits := 48
	if address.Is4() {
		bits = 24
	}
	network, _ := address.Prefix(bits) // the length suits the address
	return network
}
