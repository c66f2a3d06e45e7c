package jq

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net/http/httputil"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"onceover/hooks/event/filter"
	"onceover/hooks/platform/clock"
)

const (
	childArgument = "--jq-child"
	// heavyFrom is how long a run must take to have used memory that is worth giving back at once.
	heavyFrom = 50 * time.Millisecond
	// maxReason is how much of a failure's text the parent gets. It may quote the whole input.
	maxReason = 4 << 10
)

// ServeIfChild never returns in a process that a [Runner] started. Call it first in main, or in TestMain.
func ServeIfChild() {
	if len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	// A stop signals the whole group, and the parent would take our death for the event's fault. We end with stdin.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// When a Linux container runs out of memory, its kernel is to kill this process and not the inbox.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	c := child{stdin: bufio.NewReader(os.Stdin), stdout: bufio.NewWriter(os.Stdout)}
	c.compiled, _ = lru.New[string, *filter.Expression](keptCompiled) // fails only for a size under 1
	_ = c.stdout.WriteByte(0)                                         // says that we are ready
	for err := c.stdout.Flush(); err == nil; {
		err = c.serveOne()
	}
	os.Exit(0)
}

type child struct {
	stdin    *bufio.Reader
	stdout   *bufio.Writer
	compiled *lru.Cache[string, *filter.Expression]
	memory   int64
}

func (c *child) serveOne() error {
	var job requestHead
	if err := binary.Read(c.stdin, binary.LittleEndian, &job); err != nil {
		return err
	}
	if job.Memory != c.memory {
		c.memory = job.Memory
		debug.SetMemoryLimit(job.Memory * 2 / 3) // so that garbage is collected before it counts
	}
	text := make([]byte, job.TextSize)
	if _, err := io.ReadFull(c.stdin, text); err != nil {
		return err
	}
	input := httputil.NewChunkedReader(c.stdin)

	// The parent enforces the limits. This is for when it has been killed.
	orphaned := time.AfterFunc(job.Time+patience, func() { os.Exit(1) })
	defer orphaned.Stop()
	watch := clock.Start()
	got, err := c.evaluate(job, string(text), input)
	if err != nil {
		reason := err.Error()
		got = reply{Failed: true, body: []byte(reason[:min(len(reason), maxReason)])}
	}
	got.Took = watch.Elapsed()
	got.Size = int64(len(got.body))

	_, _ = io.Copy(io.Discard, input) // what a failure left unread
	_ = binary.Write(c.stdout, binary.LittleEndian, got.replyHead)
	_, _ = c.stdout.Write(got.body)
	err = c.stdout.Flush() // which repeats the first error
	if got.Took > heavyFrom {
		debug.FreeOSMemory()
	}
	return err
}

func (c *child) evaluate(job requestHead, text string, input io.Reader) (got reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("jq crashed: %v", cause)
		}
	}()
	expression, known := c.compiled.Get(text)
	if !known {
		if expression, err = filter.Compile(text); err != nil {
			return got, err
		}
		c.compiled.Add(text, expression)
	}
	in, err := filter.Read(input)
	if err != nil {
		return got, err
	}
	if !job.WantsJSON {
		got.True, err = expression.True(in)
		return got, err
	}
	got.body, err = expression.JSON(in)
	if size := int64(len(got.body)); size > job.MaxResult {
		return got, fmt.Errorf("its result has %d bytes, and may have %d: twice the event's, and 1 MiB", size, job.MaxResult)
	}
	return got, err
}
