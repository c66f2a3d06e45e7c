package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/pocketbase/pocketbase/tools/routine"
)

// previewLife is how long a finished preview waits for whoever asked for it. Its counts go out of date.
const previewLife = 30 * time.Second

// ErrChecking says that a preview is still being made. Ask again.
var ErrChecking = errors.New("the backup is still being checked")

// Unfit is why a backup cannot be restored.
type Unfit struct{ error }

// preview is one dry run. Its other fields are set before done is closed.
type preview struct {
	of      string
	done    chan struct{}
	outcome Outcome
	err     error
	expires time.Duration // monotonic
}

// PreviewRestore is the dry run of StartRestore. It waits until ctx ends, and then returns [ErrChecking]
// while the work goes on. It may also return store.ErrNotFound, [ErrBusy] or [Unfit].
func (s *Service) PreviewRestore(ctx context.Context, name string) (Outcome, error) {
	if _, err := s.Find(ctx, name); err != nil {
		return Outcome{}, err
	}
	return s.preview(ctx, name, func(ctx context.Context) error { return s.unpack(ctx, name) })
}

// PreviewPutBack is PreviewRestore for a database that a restore replaced.
func (s *Service) PreviewPutBack(ctx context.Context, id string) (Outcome, error) {
	replaced, err := s.FindReplaced(id)
	if err != nil {
		return Outcome{}, err
	}
	return s.preview(ctx, replaced.folder(), func(ctx context.Context) error { return s.copyReplaced(ctx, replaced) })
}

func (s *Service) preview(ctx context.Context, of string, fill func(context.Context) error) (Outcome, error) {
	if runtime.GOOS == "windows" {
		return Outcome{}, Unfit{errWindows}
	}
	p, err := s.findPreview(of, fill)
	if err != nil {
		return Outcome{}, err
	}
	select {
	case <-ctx.Done():
		return Outcome{}, ErrChecking
	case <-p.done:
	}
	s.pending.CompareAndSwap(p, nil) // the next one counts anew
	if p.err != nil {
		return Outcome{}, Unfit{p.err}
	}
	return p.outcome, nil
}

// findPreview returns the dry run that is under way or has just ended, or else begins one.
func (s *Service) findPreview(of string, fill func(context.Context) error) (*preview, error) {
	if p := s.pending.Load(); p != nil && p.of == of && !p.expired(s.store.Clock.Monotonic()) {
		return p, nil
	}
	ctx, release, err := s.claim(context.Background(), Checking)
	if err != nil {
		return nil, err
	}
	p := &preview{of: of, done: make(chan struct{})}
	s.pending.Store(p)
	routine.FireAndForget(func() {
		dir := filepath.Join(s.dir, unpackedDir)
		defer close(p.done)
		defer release()
		defer os.RemoveAll(dir)
		p.err = fill(ctx)
		if p.err == nil {
			p.outcome, p.err = s.prepare(ctx, dir)
		}
		p.expires = s.store.Clock.Monotonic() + previewLife
	})
	return p, nil
}

func (p *preview) expired(now time.Duration) bool {
	select {
	case <-p.done:
		return now > p.expires
	default:
		return false
	}
}
