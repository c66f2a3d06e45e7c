package account

import (
	"net/netip"
	"testing"

	"onceover/hooks/platform/clock"
)

func TestAttemptsAreCountedPerNetworkAndMinute(t *testing.T) {
	a := Attempts{Clock: &clock.Clock{}}
	allowed := func(ip string) bool {
		_, wait := a.take(network(ip))
		return wait == 0
	}
	for range 3 * maxAttempts {
		refund, wait := a.take(network("2001:db8::1"))
		if wait > 0 {
			t.Fatal("sign-ins that succeed are counted")
		}
		refund()
	}
	for range maxAttempts {
		allowed("2001:db8::1")
	}
	if allowed("2001:db8::2") || !allowed("2001:db8:1::1") || !allowed("192.0.2.1") {
		t.Error("the limit must hold for the one network, and for no other")
	}
	for i := range 2 * maxAddresses {
		allowed(netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}).String())
	}
	if len(a.counts) > maxAddresses+1 {
		t.Errorf("%d addresses are remembered", len(a.counts))
	}
	a.Clock.Advance(attemptWindow)
	if !allowed("2001:db8::1") {
		t.Error("the limit outlasts its minute")
	}
}
