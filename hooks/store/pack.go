package store

import (
	"database/sql"
	_ "embed"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"onceover/hooks/inbound"
)

// dictionary holds common senders' keys and header names, and none of anybody's
// values. Stored bodies need it byte for byte: never edit it, add another with the next id.
//
//go:embed pack_dictionary_1.txt
var dictionary []byte

const (
	dictionaryID = 1
	// smallBody and less has encoders of its own, so that it never waits behind a large one.
	smallBody = 128 << 10
)

var (
	smallEncoder, largeEncoder = newEncoder(), newEncoder()

	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderDictRaw(dictionaryID, dictionary), zstd.WithDecodeAllCapLimit(true)) // the options are valid
		return d
	})
	scratch = sync.Pool{New: func() any { return new([]byte) }}
)

func newEncoder() func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderDictRaw(dictionaryID, dictionary), // the options are valid
			zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
		return e
	})
}

// pack compresses a request's head, which may be empty, followed by its body.
func pack(head inbound.Head, body []byte) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	text := head.Append((*buffer)[:0])
	if len(body) > smallBody {
		// Two frames read as one text, and the body is not copied.
		return largeEncoder().EncodeAll(body, smallEncoder().EncodeAll(text, nil))
	}
	*buffer = append(text, body...)
	return smallEncoder().EncodeAll(*buffer, make([]byte, 0, len(*buffer)/2+32))
}

// maxHead is more than the server takes of a request's line and headers.
const maxHead = 256 << 10

// packed is a stored body, with the columns that say how to read it.
type packed struct {
	data []byte
	size sql.Null[int] // of the body alone; NULL when release 1 stored it, as it came
}

// unpack is the one reader of stored bodies.
func (p packed) unpack() (head inbound.Head, body []byte, err error) {
	if !p.size.Valid {
		return head, p.data, nil
	}
	var first zstd.Header
	err = first.Decode(p.data)
	var text []byte
	if err == nil {
		// The first frame is the whole text or the head alone, and says its size from 256 bytes on.
		room := max(256, min(int(first.FrameContentSize), maxHead+smallBody))
		if p.size.V > smallBody {
			room += p.size.V
		}
		text, err = decoder().DecodeAll(p.data, make([]byte, 0, room))
	}
	if err != nil || len(text) < p.size.V {
		return head, nil, fmt.Errorf("%w: a stored body cannot be unpacked", errDamaged)
	}
	cut := len(text) - p.size.V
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
		p.envelope, head = pack(head, arrival.Envelope), inbound.Head{}
	}
	for i, event := range arrival.Events {
		p.bodies[i] = pack(head, event.Body)
	}
	return p
}
