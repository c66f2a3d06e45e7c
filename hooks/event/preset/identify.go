package preset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
)

// identify is the [identifier] that a declaration describes.
func (p *Preset) identify(it item) inbound.Event {
	event := inbound.Event{ID: p.declaredID(it), Retry: retryNote(p.attempt.text(it), p.firstAttempt)}
	for i, part := range p.eventType {
		if text := part.text(it); i == 0 {
			event.Type = text
		} else if text != "" && event.Type != "" {
			event.Type += "." + text
		}
	}
	for _, at := range p.time {
		event.HappenedAt = payload.ParseTime(payload.Scalar(at.value(it)))
		if !event.HappenedAt.IsZero() {
			break
		}
	}
	event.Test = slices.ContainsFunc(p.test, func(c condition) bool { return c.holds(it) })
	if p.refine != nil {
		refined := event // so that event itself does not escape to the heap
		p.refine(it, &refined)
		event = refined
	}
	if event.ID == "" && len(p.id) == 0 {
		event.ID = it.hash(event.Type, p.retryFields)
	}
	return event
}

func (p *Preset) declaredID(it item) string {
	if len(p.id) == 1 {
		return p.id[0].idPart(it)
	}
	parts := make([]string, len(p.id))
	for i, part := range p.id {
		parts[i] = part.idPart(it)
	}
	return joinID(parts...)
}

// itemIdentifier is [Preset.identify] for the items of one batch.
func (p *Preset) itemIdentifier(whole item) identifier {
	pin := func(fields []field) []field {
		fields = slices.Clone(fields)
		for i := range fields {
			fields[i] = fields[i].pinned(whole)
		}
		return fields
	}
	pinned := *p
	pinned.id = pin(p.id)
	pinned.eventType = pin(p.eventType)
	pinned.time = p.time.pinned(whole)
	pinned.attempt = p.attempt.pinned(whole)
	pinned.test = slices.Clone(p.test)
	for i, c := range p.test {
		pinned.test[i].field = c.field.pinned(whole)
	}
	return pinned.identify
}

// hash is an id made of the type and the content, without the values at these paths.
func (it item) hash(eventType string, leaveOut []string) string {
	if len(leaveOut) == 0 || len(it.body.Members) == 0 {
		return hashID(eventType, it.content())
	}
	return hashPrefix + hex.EncodeToString(digestWithout(eventType, it.doc, leaveOut))
}

// digestWithout covers every value and its path, in any order of keys. Ids are
// made of it, so the recipe must never change.
func digestWithout(eventType string, doc payload.Doc, leaveOut []string) []byte {
	left := make([][]string, len(leaveOut))
	for i, path := range leaveOut {
		left[i] = splitPath(path)
	}
	// The leaves' digests are added up, which takes no memory and ignores their
	// order. A key is hashed once, however many leaves lie under it.
	var sum [sha256.Size / 8]uint64
	var keys []string
	chain := make([][sha256.Size]byte, 1)
	text := []byte(nil)
	for leaf := range doc.Fields() {
		if slices.ContainsFunc(left, func(path []string) bool {
			return len(path) <= len(leaf.Path) && slices.Equal(path, leaf.Path[:len(path)])
		}) {
			continue
		}
		same := 0
		for same < min(len(keys), len(leaf.Path)) && keys[same] == leaf.Path[same] {
			same++
		}
		keys = append(keys[:same], leaf.Path[same:]...)
		chain = chain[:same+1]
		for _, key := range keys[same:] {
			text = append(append(text[:0], chain[len(chain)-1][:]...), key...)
			chain = append(chain, sha256.Sum256(text))
		}
		text = append(append(append(text[:0], chain[len(chain)-1][:]...), byte(leaf.Kind)), leaf.Value...)
		digest := sha256.Sum256(text)
		for i := range sum {
			sum[i] += binary.BigEndian.Uint64(digest[8*i:])
		}
	}
	text = append([]byte(eventType), 0)
	for _, word := range sum {
		text = binary.BigEndian.AppendUint64(text, word)
	}
	digest := sha256.Sum256(text)
	return digest[:]
}

// splitPath gives the keys of a dotted path, without their escapes.
func splitPath(path string) (keys []string) {
	var key []byte
	for i := 0; i < len(path); i++ {
		switch {
		case path[i] == '.':
			keys = append(keys, string(key))
			key = key[:0]
			continue
		case path[i] == '\\' && i+1 < len(path):
			i++
		}
		key = append(key, path[i])
	}
	return append(keys, string(key))
}

// fingerprint hashes a document without the values at some paths. It uses the faster
// [payload.Doc.Fingerprint] when all of them are top-level keys.
func fingerprint(doc payload.Doc, leaveOut []string) int64 {
	if slices.ContainsFunc(leaveOut, func(path string) bool { return strings.ContainsAny(path, `.\`) }) {
		// The same 64 bits, in the type that SQLite stores.
		return int64(binary.BigEndian.Uint64(digestWithout("", doc, leaveOut)))
	}
	return doc.Fingerprint(leaveOut)
}
