package payload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// MaxBytes is the most that a body may ever unpack to.
const MaxBytes = 25 << 20

// freeBytes and less are unpacked in one pass, without asking for room.
const freeBytes = 64 << 10

// The errors of a body that is sound, but does not fit its [Room].
var (
	ErrTooLarge = errors.New("the body unpacks to more than the limit")
	ErrNoRoom   = errors.New("too many large requests are being unpacked at once")
)

// Room bounds what a body may unpack to. The zero Room allows [MaxBytes].
type Room struct {
	Limit int64
	// Take, when set, is asked before this many bytes are allocated. The caller gives them back.
	Take func(size int64) bool
}

// decoders lets two decompressions run at once, since each can need megabytes even for a body of a few
// bytes. They wait for nothing but a processor.
var decoders = make(chan struct{}, 2)

// unpack undoes a Content-Encoding. A large result is measured first, so one past the limit takes no memory.
func unpack(body []byte, encoding string, room Room) ([]byte, error) {
	limit := int64(MaxBytes)
	if room.Limit > 0 {
		limit = room.Limit
	}
	var plain bytes.Buffer
	size, err := decompress(body, encoding, func(r io.Reader) (int64, error) {
		r = io.LimitReader(r, limit+1)
		kept, err := plain.ReadFrom(io.LimitReader(r, freeBytes))
		if err != nil {
			return 0, err
		}
		rest, err := io.Copy(io.Discard, r)
		return kept + rest, err
	})
	switch {
	case err != nil:
		return nil, err
	case size > limit:
		return nil, fmt.Errorf("%w of %s; send a smaller one, or split the batch",
			ErrTooLarge, humanize.IBytes(uint64(limit)))
	case size <= freeBytes:
		return plain.Bytes(), nil
	case room.Take != nil && !room.Take(size):
		return nil, ErrNoRoom
	}
	whole := make([]byte, size)
	_, err = decompress(body, encoding, func(r io.Reader) (int64, error) {
		n, err := io.ReadFull(r, whole)
		return int64(n), err
	})
	return whole, err
}

// decompress gives read the body's content.
func decompress(body []byte, encoding string, read func(io.Reader) (int64, error)) (size int64, err error) {
	decoders <- struct{}{}
	defer func() { <-decoders }()
	var r io.Reader = bytes.NewReader(body)
	switch encoding {
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(r)
	case "deflate":
		// HTTP means zlib by this name, and .NET means the bare stream.
		r, err = zlib.NewReader(r)
		if err != nil {
			r = flate.NewReader(bytes.NewReader(body))
			err = nil
		}
	case "br":
		r = brotli.NewReader(r)
	case "zstd":
		const window = 8 << 20 // the most that RFC 9659 allows in HTTP

		decoder, _ := zstd.NewReader(r, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(window), zstd.WithDecoderLowmem(true)) // the options are valid
		defer decoder.Close()
		r = decoder
	default:
		return 0, fmt.Errorf("the Content-Encoding %q is not known; use one of gzip, deflate, zstd and br, or none", Line(encoding, 20))
	}
	if err == nil {
		size, err = read(r)
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return 0, errors.New("the body's zstd window is over the 8 MiB that HTTP allows; compress it at level 19 or lower")
	}
	if err != nil {
		return 0, fmt.Errorf("the body is cut off or is not %s, which its Content-Encoding says; send it whole, or correct that header", encoding)
	}
	return size, nil
}

// Encoding returns the Content-Encoding that headers declare, or "".
func Encoding(header http.Header) string {
	if name := strings.ToLower(strings.Join(header["Content-Encoding"], ", ")); name != "identity" {
		return name
	}
	return ""
}
