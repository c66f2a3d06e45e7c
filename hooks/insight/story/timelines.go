package story

import (
	"context"
	"errors"
)

// ErrTooLong reports a story that could not be read whole. What was read of it proves nothing: an event that was
// left out could be the awaited one, or show that another belongs elsewhere.
var ErrTooLong = errors.New("the story has too many events to read")

// lookUpWork is what looking any story up costs, counted in events read.
const lookUpWork = 20

// Timelines reads whole stories for a job that judges by them. It sees every source. It keeps what it has read, so
// that events which share references share the work: use a new one for each step.
type Timelines struct {
	reader *reader
	bySeq  map[int64]*timeline
	work   int
}

type timeline struct {
	group   *group // nil for a story that is too long
	entries []Entry
}

// Timelines returns one that has read nothing.
func (f Finder) Timelines() *Timelines {
	t := &Timelines{reader: f.newReader(), bySeq: map[int64]*timeline{}}
	t.reader.forVerdict = true
	return t
}

// Work is about how many events have been read and sorted so far.
func (t *Timelines) Work() int { return t.work + t.reader.queries + len(t.reader.entries) }

// Has reports whether an event's story has been read, and so costs nothing more.
func (t *Timelines) Has(seq int64) bool { return t.bySeq[seq] != nil }

// Of returns all events of an event's story by when they happened, or ErrTooLong. An event with no reference has
// none. The caller must not change them.
func (t *Timelines) Of(ctx context.Context, seq int64) ([]Entry, error) {
	if !t.Has(seq) {
		if err := t.read(ctx, seq); err != nil {
			return nil, err
		}
	}
	line := t.bySeq[seq]
	switch {
	case line == nil:
		return nil, nil
	case line.group == nil:
		return nil, ErrTooLong
	case line.entries == nil:
		line.entries = line.group.byTime()
	}
	return line.entries, nil
}

func (t *Timelines) read(ctx context.Context, seq int64) error {
	t.work += lookUpWork
	first, err := t.reader.appendEntries(ctx, nil, []int64{seq})
	if err != nil || len(first) == 0 || len(first[0].marks) == 0 {
		return err
	}
	var n *neighbours
	for _, within := range []reach{near, far} {
		if n, err = t.reader.gather(ctx, first, within); err != nil {
			return err
		}
		t.work += len(n.entries)
		t.keepCertain(n)
		if t.Has(seq) {
			return nil
		}
		if !n.stoppedShort {
			break
		}
	}
	t.keep(n.groupsBySeq()[seq], &timeline{})
	return nil
}

// keepCertain keeps the groups that further events could not change: neither they, nor any group that they could
// be one with, has a reference that was not read.
func (t *Timelines) keepCertain(n *neighbours) {
	var ids []int
	for _, g := range n.groups {
		if n.isCut(g) {
			ids = append(ids, g.id)
		}
	}
	cut := setOf(ids...)
	for _, g := range n.groups {
		if !cut.has(g.id) && g.maybe.and(cut).empty() {
			t.keep(g, &timeline{group: g})
		}
	}
}

func (t *Timelines) keep(g *group, line *timeline) {
	for _, e := range g.entries {
		t.bySeq[e.Seq] = line
	}
}
