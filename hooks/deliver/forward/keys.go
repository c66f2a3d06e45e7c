package forward

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// keysTime is how long the router works out one destination's keys before it turns to the others.
const keysTime = 200 * time.Millisecond

// noKey is the line of the events that have no key. They keep their order, and none replaces another.
const noKey = 1

// keepsBatches reports whether a batch goes in one request. Its items may have different keys, so it then does only
// if its signature cannot be made again.
func (f *Forwarder) keepsBatches(d store.Destination) bool {
	return kind.Of(d.Format).AsSender && (!d.ByKey() || f.Signing(d) == kind.PassedOn)
}

// addKeys finds the keys of the forwards that go alone. If that takes long, it drops the forwards from some place in
// the log on, and returns that place. Otherwise it returns 0.
func (f *Forwarder) addKeys(ctx context.Context, d store.Destination, n *store.NewForwards) (cutAt int64, err error) {
	if !d.ByKey() {
		return 0, nil
	}
	watch := clock.Start()
	for i, seq := range n.Alone {
		if i > 0 && watch.Elapsed() > keysTime {
			n.Alone = n.Alone[:i]
			n.Batches = slices.DeleteFunc(n.Batches, func(batch []int64) bool { return batch[0] > seq })
			return seq, nil
		}
		key, err := f.storedKey(ctx, d, seq)
		if err != nil {
			return 0, err
		}
		// One that the filter may yet leave out must take no other's place.
		n.Keyed = append(n.Keyed, store.Keyed{Seq: seq, Key: hashOf(key),
			Debounced: key != "" && !slices.Contains(n.Undecided, seq)})
	}
	return 0, nil
}

// storedKey gives "" for an event that cannot be read, or on which the expression fails.
func (f *Forwarder) storedKey(ctx context.Context, d store.Destination, seq int64) (string, error) {
	worker.Release(ctx)
	defer memory.Release(ctx)
	if verdict, err := worker.Take(ctx, seq); verdict != worker.Work {
		return "", err
	}
	event, err := f.store.Outgoing(ctx, seq, true)
	if err != nil {
		return "", ignoreNotFound(err)
	}
	key, err := f.keyOf(ctx, f.routerJQ, d, event)
	if errors.As(err, new(jq.Failure)) {
		return "", nil
	}
	return key, err
}

// keyOf returns an event's key as text, so that 17 and "17" are one. Null and false are none.
func (f *Forwarder) keyOf(
	ctx context.Context, runner *jq.Runner, d store.Destination, event store.Outgoing,
) (string, error) {
	if name := KindOfKey(d.Key); name != "" {
		return kind.ReferencesOf(f.factsOf(event))[name], nil // without a call to jq's process
	}
	message := kind.NewMessage(f.deps.Address, event, true)
	if strings.Contains(d.Key, "references") {
		message = message.WithReferences(f.factsOf(event))
	}
	result, err := runner.JSON(ctx, d.Key, message, jq.TimeFor(message))
	if key := strings.TrimSpace(string(result)); err == nil && key != "null" && key != "false" {
		return strings.Trim(key, `"`), nil
	}
	return "", err
}

func (f *Forwarder) factsOf(event store.Outgoing) wording.StoryFacts {
	from, body := f.deps.Source(event.SourceID), event.Body.Read()
	if from == nil || !body.Readable {
		return wording.StoryFacts{}
	}
	return from.Preset.StoryFacts(event.Type, redact.Excerpt(body), from.ReferenceKeys)
}

// hashOf is what is stored of a key, which may be somebody's address. No sender can make two keys share one.
func hashOf(key string) int64 {
	if key == "" {
		return noKey
	}
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 2
}

// saveRoutings keeps the lanes from reading meanwhile, if a forward could be superseded just as one takes it.
func (f *Forwarder) saveRoutings(routings []store.Routing) error {
	if slices.ContainsFunc(routings, func(r store.Routing) bool { return r.Debounce.Quiet > 0 }) {
		f.syncing.Lock()
		defer f.syncing.Unlock()
		for i := range routings {
			f.change(routings[i].Outbox, func(l *lane) {
				for held := range l.held {
					routings[i].Debounce.InHand = append(routings[i].Debounce.InHand, held.Seq)
				}
			})
		}
	}
	return f.store.Route(routings)
}

// ReferenceKinds returns what the latest events of a source, or with "" of any, can be keyed by.
func (f *Forwarder) ReferenceKinds(ctx context.Context, sourceID string) ([]string, error) {
	seqs, err := f.store.Seqs(ctx, store.Filter{SourceID: sourceID}, previewed)
	if err != nil {
		return nil, err
	}
	facts, err := f.store.StoryFacts(ctx, seqs)
	kinds := []string{wording.KindOrder, wording.KindCustomer}
	for _, of := range facts {
		for name := range kind.ReferencesOf(of) {
			if KindOfKey(KeyOfKind(name)) == name {
				kinds = append(kinds, name)
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), err
}

var referenceKey = regexp.MustCompile(`^\.references\.(\w+)$`)

// KeyOfKind returns the expression that keys events by a kind of reference.
func KeyOfKind(kind string) string { return ".references." + kind }

// KindOfKey is the reverse of [KeyOfKind], and "" for any other expression.
func KindOfKey(key string) string {
	if match := referenceKey.FindStringSubmatch(key); match != nil {
		return match[1]
	}
	return ""
}
