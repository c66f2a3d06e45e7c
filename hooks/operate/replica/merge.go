package replica

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/superfly/ltx"
	"golang.org/x/sync/errgroup"
)

// merged is how many files of a level become one of the next. It bounds what a restore must read.
const merged = 64

// merge makes one file of the first run that a restore would read file by file, if there is such a run.
func (f *files) merge(ctx context.Context) (worked bool, err error) {
	plan, err := f.plan(ctx, time.Time{})
	if err != nil {
		return false, err
	}
	for first := 0; first+merged <= len(plan); first++ {
		run := plan[first : first+merged]
		if level := run[0].Level; level+1 < snapshots && run[merged-1].Level == level {
			return true, f.mergeRun(ctx, run)
		}
	}
	return false, nil
}

func (f *files) mergeRun(ctx context.Context, run []*ltx.FileInfo) error {
	return f.feed(ctx, run, func(combined io.Reader) error {
		_, err := f.WriteLTXFile(ctx, run[0].Level+1, run[0].MinTXID, run[len(run)-1].MaxTXID, combined)
		return err
	})
}

// restore writes the database that a plan makes.
func (f *files) restore(ctx context.Context, plan []*ltx.FileInfo, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	err = f.feed(ctx, plan, func(combined io.Reader) error { return ltx.NewDecoder(combined).DecodeDatabaseTo(file) })
	if err != nil {
		return err
	}
	return file.Sync()
}

// feed combines a run of files while read takes the result.
func (f *files) feed(ctx context.Context, run []*ltx.FileInfo, read func(io.Reader) error) error {
	result, output := io.Pipe()
	var combining sync.WaitGroup
	combining.Go(func() { output.CloseWithError(f.combine(ctx, run, output)) })
	err := read(result)
	result.CloseWithError(err)
	combining.Wait()
	return err
}

// combine writes the last state of each page in a run of files, and checks their checksums on the way.
func (f *files) combine(ctx context.Context, run []*ltx.FileInfo, to io.Writer) (err error) {
	defer func() {
		if recover() != nil { // as the decoder does on some such files
			err = errors.New("a file is cut short")
		}
	}()
	inputs, closers := make([]io.Reader, len(run)), make([]io.Closer, len(run))
	defer func() {
		for _, closer := range closers {
			if closer != nil {
				closer.Close()
			}
		}
	}()
	var opening errgroup.Group
	opening.SetLimit(16)
	for i, file := range run {
		opening.Go(func() error {
			content, err := f.OpenLTXFile(ctx, file.Level, file.MinTXID, file.MaxTXID, 0, 0)
			inputs[i], closers[i] = content, content
			return err
		})
	}
	if err := opening.Wait(); err != nil {
		return err
	}
	compactor, err := ltx.NewCompactor(to, inputs)
	if err != nil {
		return err
	}
	compactor.HeaderFlags = ltx.HeaderFlagNoChecksum
	return compactor.Compact(ctx)
}
