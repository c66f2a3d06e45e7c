package tests

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"onceover/tests/harness"
)

func TestASenderGetsInWhateverGuestsHoldOpen(t *testing.T) {
	t.Parallel()
	const unfinished = " HTTP/1.1\r\nHost: inbox\r\nContent-Type: application/json\r\nContent-Length: 100\r\n\r\n{"
	for name, opening := range map[string]string{
		"silent":         "",
		"realtime":       "GET /api/realtime HTTP/1.1\r\nHost: inbox\r\n\r\n",
		"a slow body":    "POST /api/realtime" + unfinished,
		"a refused body": "POST /api/settings/test/s3" + unfinished,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			process := serveUnder(t, "-n 128")
			var held []net.Conn
			for range 70 { // of 64 places
				conn, err := net.Dial("tcp", process.Addr)
				noError(t, err)
				defer conn.Close()
				fmt.Fprint(conn, opening)
				held = append(held, conn)
			}
			harness.Must(t, harness.Do(nil, http.MethodPost, "http://"+process.Addr+"/webhook", `{"event_id":"a"}`)).Exactly(answerNew)
			if opening == "" {
				noError(t, held[40].SetReadDeadline(time.Now().Add(10*time.Millisecond)))
				if _, err := held[40].Read(make([]byte, 1)); !os.IsTimeout(err) {
					t.Errorf("the sender got in only when the silent connections had timed out: %v", err)
				}
			}
			harness.Must(t, harness.Do(nil, http.MethodGet, "http://"+process.Addr+"/login", "")).Expect(http.StatusOK)
			if output := process.Output(); strings.Contains(output, "ERROR") {
				t.Errorf("guests filled the log: %s", output)
			}
		})
	}
}

func TestGuestsWhoNeverFinishFitASmallHost(t *testing.T) {
	harness.SkipWithRaceDetector(t)
	if harness.Soak(0, 1) == 0 {
		t.Skip("it opens thousands of connections")
	}
	// Loopback's own buffers would take a whole answer.
	slowLink := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) {
			noError(t, syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 1024))
			noError(t, syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 536))
		})
	}}
	for name, c := range map[string]struct {
		opening string
		count   int
	}{
		"a header": {"GET / HTTP/1.1\r\nX: " + strings.Repeat("a", 20_000), 2050},
		"a form": {"POST /sources HTTP/1.1\r\nHost: inbox\r\nContent-Type: " + formType + "\r\nContent-Length: 1000000\r\n\r\n" +
			strings.Repeat("a", 990_000), 300},
		"a compressed answer": {"GET /_/libs/tinymce/tinymce.min.js HTTP/1.1\r\nHost: inbox\r\nAccept-Encoding: gzip\r\n\r\n", 500},
	} {
		t.Run(name, func(t *testing.T) {
			process := serveUnder(t, "-d 262144")
			for range c.count {
				conn, err := slowLink.Dial("tcp", process.Addr)
				noError(t, err)
				defer conn.Close()
				go fmt.Fprint(conn, c.opening) // most are cut off
			}
			harness.Eventually(t, "a guest gets a page", func() bool {
				return harness.Do(nil, http.MethodGet, "http://"+process.Addr+"/login", "").Status == http.StatusOK
			})
			harness.Must(t, harness.Do(nil, http.MethodPost, "http://"+process.Addr+"/webhook", `{"event_id":"a"}`)).Exactly(answerNew)
		})
	}
}

// serveUnder starts an inbox under one of the shell's limits.
func serveUnder(t *testing.T, limit string) *harness.Process {
	command := harness.Command(nil, "serve", "--http", "127.0.0.1:0", "--dir", t.TempDir())
	limited := exec.Command("sh", append([]string{"-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, command.Args...)...)
	limited.Env = command.Env
	return harness.Launch(t, limited)
}
