package store

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/sqlite"
)

// dictionary holds common senders' keys and header names, and none of anybody's
// values. Stored bodies need it byte for byte: never edit it, add another with the next id.
//
//go:embed pack_dictionary_1.txt
var dictionary []byte

const (
	dictionaryID = 1
	// Bodies up to smallBody share encoders. A larger one gets its own, so that nothing waits behind it.
	smallBody = 128 << 10
	// tinyBody and less goes without the dictionary, which would double its cost to save a hundred bytes.
	tinyBody = 1280
)

var (
	tinyEncoder  = sync.OnceValue(func() *zstd.Encoder { return newEncoder() })
	smallEncoder = sync.OnceValue(func() *zstd.Encoder {
		return newEncoder(zstd.WithEncoderDictRaw(dictionaryID, dictionary))
	})

	decoder = sync.OnceValue(func() *zstd.Decoder {
		withDictionary := zstd.WithDecoderDictRaw(dictionaryID, dictionary)
		d, _ := zstd.NewReader(nil, withDictionary, zstd.WithDecodeAllCapLimit(true)) // the options are valid
		return d
	})
	scratch = sync.Pool{New: func() any { return new([]byte) }}
)

func newEncoder(options ...zstd.EOption) *zstd.Encoder {
	options = append(options,
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
	e, _ := zstd.NewWriter(nil, options...) // the options are valid
	return e
}

// pack compresses a request's head, which may be empty, followed by its body.
func pack(head inbound.Head, body []byte) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	text := head.Append((*buffer)[:0])
	if len(body) > smallBody {
		// A shared encoder would keep its last output alive, once for each core.
		large := newEncoder(zstd.WithEncoderConcurrency(1))
		// Two frames read as one text, and the body is not copied.
		// Room that is never written to takes no memory, and growing would copy.
		packed := make([]byte, 0, large.MaxEncodedSize(len(text))+large.MaxEncodedSize(len(body)))
		return large.EncodeAll(body, smallEncoder().EncodeAll(text, packed))
	}
	*buffer = append(text, body...)
	encoder := smallEncoder
	if len(*buffer) <= tinyBody {
		encoder = tinyEncoder
	}
	return encoder().EncodeAll(*buffer, make([]byte, 0, len(*buffer)/2+32))
}

// maxHead is more than the server takes of a request's line and headers.
const maxHead = 256 << 10

// packed is a stored body, with what says how to read it.
type packed struct {
	data       []byte // nil for a large body
	size       int    // of the body alone
	compressed bool   // release 1 stored it as it came
}

// packedColumns are those of a table b. The number is memory.Large.
const packedColumns = `iif(coalesce(b.size, length(b.body)) <= 1048576, b.body, NULL),
	coalesce(b.size, length(b.body), 0), b.size IS NOT NULL`

func (p *packed) columns() []any { return []any{&p.data, &p.size, &p.compressed} }

// uncopied scans a blob without database/sql's own copy. The driver has made one already.
type uncopied struct{ data *[]byte }

func (u uncopied) Scan(column any) error {
	*u.data, _ = column.([]byte)
	return nil
}

// unpack is the one reader of stored bodies. It reads a large one from its row only when the budget has room.
func (s *Store) unpack(ctx context.Context, q querier, p packed, row string, args ...any) (
	head inbound.Head, body []byte, err error,
) {
	if p.size > memory.Large {
		if err := s.Memory.Hold(ctx, int64(p.size)); err != nil {
			return head, nil, err
		}
		// It may have been converted during the wait.
		large := func(p *packed) []any { return []any{uncopied{&p.data}, &p.size, &p.compressed} }
		p, err = one(ctx, q, large, `SELECT body, coalesce(size, length(body)), size IS NOT NULL FROM `+row, args...)
		if err != nil {
			return head, nil, err
		}
	}
	if !p.compressed {
		return head, p.data, nil
	}
	var first zstd.Header
	var text []byte
	if err = first.Decode(p.data); err == nil {
		// The first frame is the whole text or the head alone, and says its size from 256 bytes on.
		room := max(256, int(min(first.FrameContentSize, maxHead+smallBody)))
		if p.size > smallBody {
			room += p.size
		}
		text, err = decoder().DecodeAll(p.data, make([]byte, 0, room))
	}
	if err != nil || len(text) < p.size {
		return head, nil, s.NoteDamage(fmt.Errorf("%w: a stored body cannot be unpacked", sqlite.ErrDamaged))
	}
	cut := len(text) - p.size
	return inbound.ParseHead(text[:cut]), text[cut:], nil
}

// Packed is an arrival that is ready to be stored.
type Packed struct {
	*inbound.Arrival
	bodies   [][]byte
	envelope []byte
}

// Pack compresses an arrival. It is apart from [Store.Accept] so that it runs beside the one writer.
func Pack(arrival *inbound.Arrival) *Packed {
	p := &Packed{Arrival: arrival, bodies: make([][]byte, len(arrival.Events))}
	head := arrival.Head
	if arrival.Envelope != nil {
		p.envelope = pack(head, arrival.Envelope)
		head = inbound.Head{}
	}
	for i, event := range arrival.Events {
		p.bodies[i] = pack(head, event.Body)
	}
	return p
}
