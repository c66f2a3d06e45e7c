package jq

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http/httputil"
	"os"
	"os/exec"
	"runtime"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"onceover/hooks/event/filter"
	"onceover/hooks/platform/clock"
)

const (
	// patience is how long a child may take to start.
	patience = 30 * time.Second
	// watchEvery bounds how far past a limit a child gets. Most runs end before the first look.
	watchEvery = 2 * time.Millisecond
)

var (
	errTooLarge = errors.New("it needed more memory")
	// errDied is for a child that we did not kill. A host's own limit on memory does that.
	errDied = errors.New("it needed more memory than this host gives")
)

// A request on a child's stdin is its head, the expression, and the input in chunks as HTTP has them.
// A reply on stdout is its head and a body.
type (
	requestHead struct {
		WantsJSON         bool
		Time              time.Duration
		Memory, MaxResult int64
		TextSize          int64
	}
	request struct {
		requestHead
		text       string
		expression *filter.Expression
		message    Message
	}
	replyHead struct {
		Failed bool // the body says why; otherwise it is the JSON that was wanted
		True   bool
		Took   time.Duration
		Size   int64
	}
	reply struct {
		replyHead
		body []byte
	}
)

// process is a child as its parent sees it.
type process struct {
	command *exec.Cmd
	stdin   *bufio.Writer
	stdout  *bufio.Reader
	retire  *time.Timer // set while it is idle
}

// start returns a child that is ready.
func start(ctx context.Context) (*process, error) {
	path, err := ownBinary()
	if err != nil {
		return nil, err
	}
	command := exec.Command(path)
	command.Args = []string{os.Args[0], childArgument}
	// It gets no secret, and leaves most processors to senders.
	command.Env = []string{"GOMAXPROCS=2"}
	for _, name := range []string{"TZ", "ZONEINFO"} {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command: command, stdin: bufio.NewWriterSize(stdin, 64<<10), stdout: bufio.NewReader(stdout)}
	err = p.within(ctx, patience, math.MaxInt64, func() error {
		_, err := p.stdout.ReadByte()
		return err
	})
	if err != nil {
		p.stop()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("it ended before it was ready (%s): %s", command.ProcessState, err.Error())
	}
	return p, nil
}

func ownBinary() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still this release after an upgrade has replaced the file
	}
	return os.Executable()
}

// within runs talk. If that outlasts ctx or the limit, or the child's resident memory passes its own, it kills the
// child and says why. Watching from outside works alike on every system, which their own limits do not; and a child
// cannot watch itself, since its collector may stop every goroutine but the one that fills the memory.
func (p *process) within(ctx context.Context, limit time.Duration, memory int64, talk func() error) error {
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	spare := context.AfterFunc(ctx, func() { _ = p.command.Process.Kill() })
	watch := clock.Start()
	watcher := time.AfterFunc(watchEvery, func() {
		child := psutil.Process{Pid: int32(p.command.Process.Pid)}
		for ; ctx.Err() == nil; time.Sleep(watchEvery) {
			if use, err := child.MemoryInfo(); err == nil && int64(use.RSS) > memory {
				kill(errTooLarge)
			}
			if watch.Elapsed() > limit {
				kill(ErrTooSlow)
			}
		}
	})
	defer watcher.Stop()

	err := talk()
	if !spare() {
		return context.Cause(ctx)
	}
	return err
}

// ask runs one expression. After an error the child is gone.
func (p *process) ask(ctx context.Context, job request) (got reply, err error) {
	err = p.within(ctx, job.Time, job.Memory, func() error {
		if err := p.write(job); err != nil {
			return err
		}
		if err := binary.Read(p.stdout, binary.LittleEndian, &got.replyHead); err != nil {
			return err
		}
		got.body = make([]byte, got.Size)
		_, err := io.ReadFull(p.stdout, got.body)
		return err
	})
	if err == nil {
		return got, nil
	}
	p.stop()
	stopped := reply{Took: job.Time} // a child that is lost counts as all of its time
	switch {
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case errors.Is(err, ErrTooSlow):
		return stopped, Failure{fmt.Errorf("%w, and was stopped after %s", ErrTooSlow, job.Time)}
	case errors.Is(err, errTooLarge):
		return stopped, Failure{fmt.Errorf("%w than the %d MB that ONCEOVER_JQ_MEMORY_MB allows", err, job.Memory/1e6)}
	}
	return stopped, Failure{errDied}
}

// write leaves errors to Flush, which repeats the first.
func (p *process) write(job request) error {
	job.TextSize = int64(len(job.text))
	_ = binary.Write(p.stdin, binary.LittleEndian, job.requestHead)
	_, _ = p.stdin.WriteString(job.text)
	chunks := httputil.NewChunkedWriter(p.stdin)
	_ = job.message.WriteFor(chunks, job.expression)
	_ = chunks.Close()
	return p.stdin.Flush()
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}
