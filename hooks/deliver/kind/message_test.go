package kind

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestStrayBytesAreReplacedAsTheStandardLibraryDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		piece := rapid.SampledFrom([][]byte{[]byte("a"), []byte("é"), []byte("\uFFFD"), {0xFF}, {0xE2, 0x82}, {0xAC}})
		text := bytes.Join(rapid.SliceOf(piece).Draw(r, "pieces"), nil)
		want := bytes.ToValidUTF8(text, []byte("\uFFFD"))
		if got := (Message{payload: text}).Bytes(); string(got) != `,"payload":`+string(want)+"}" {
			r.Fatalf("%q became %q", text, got)
		}
	})
}
