package guard_test

import (
	"strings"
	"testing"

	"onceover/hooks/platform/guard"
)

// The guard is called as a function here: no connection is made.
func TestGuard(t *testing.T) {
	t.Parallel()
	var allow guard.Allowed
	err := allow.UnmarshalText([]byte(" 10.1.0.0/16, 192.168.1.5 ,fd00:1::/32,"))
	if err != nil {
		t.Fatal(err)
	}
	check := guard.Control(allow)
	for _, host := range []string{"10.1.2.3", "192.168.1.5", "[::ffff:10.1.2.3]", "[fd00:1::7]", "93.184.215.14", "[2606:2800::1]"} {
		if err := check("tcp", host+":8443", nil); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
	for _, host := range []string{"127.0.0.1", "0.0.0.0", "10.2.0.1", "172.16.0.1", "192.168.1.6", "169.254.1.1", "100.64.0.1",
		"[::1]", "[::]", "[::ffff:127.0.0.1]", "[fe80::1%eth0]", "[fd00:2::1]", "[64:ff9b::a00:1]"} {
		if err := check("tcp", host+":80", nil); err == nil || !strings.Contains(err.Error(), "ONCEOVER_FORWARD_ALLOW") {
			t.Errorf("%s: got %v", host, err)
		}
	}
}
