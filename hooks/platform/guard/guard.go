// Package guard keeps outbound requests from private addresses that the operator has not allowed.
package guard

import (
	"fmt"
	"net/netip"
	"strings"
	"syscall"
	"unicode"

	"code.dny.dev/ssrf"
)

// Allowed lists the private addresses that destinations may use.
type Allowed []netip.Prefix

// UnmarshalText reads a list of CIDRs. A bare address stands for itself.
func (a *Allowed) UnmarshalText(list []byte) error {
	for entry := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if addr, err := netip.ParseAddr(entry); err == nil {
			entry = only(addr).String()
		}
		prefix, err := netip.ParsePrefix(entry)
		if err != nil {
			return fmt.Errorf("%q is neither a CIDR nor an IP address", entry)
		}
		*a = append(*a, prefix)
	}
	return nil
}

func only(addr netip.Addr) netip.Prefix { return netip.PrefixFrom(addr, addr.BitLen()) }

// BlockedError reports an address that the guard kept us from.
type BlockedError struct{ addr netip.Addr }

func (e BlockedError) Error() string {
	return fmt.Sprintf("%s is not a public address. To allow it, add %s to ONCEOVER_FORWARD_ALLOW and restart", e.addr, only(e.addr))
}

// Control returns a dialer's Control function. It sees the address that is about
// to be used, so a name cannot pass the check and then resolve to another.
func Control(allow []netip.Prefix) func(network, address string, _ syscall.RawConn) error {
	guardian := ssrf.New(ssrf.WithAllowedV4Prefixes(allow...), ssrf.WithAllowedV6Prefixes(allow...))
	return func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		if addr := target.Addr().Unmap().WithZone(""); guardian.SafeAddr(addr) != nil {
			return BlockedError{addr}
		}
		return nil
	}
}
