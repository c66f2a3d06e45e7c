package store_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store/storetest"
)

func TestTheDictionaryIsAsItWasReleased(t *testing.T) {
	text, err := os.ReadFile("pack_dictionary_1.txt")
	if got := fmt.Sprintf("%x", sha256.Sum256(text)); err != nil || got != "8ed3c6db0eef58ff3782220bf52f79f173f7386e1a5465c55e8db4817d6f4dbe" {
		t.Errorf("stored bodies cannot be read with another dictionary; its hash is %s: %v", got, err)
	}
}

func TestAHeadAndABodyOfAnySizeComeBackExactly(t *testing.T) {
	t.Parallel()
	db, random := storetest.New(t), rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, 200, 255, 256, 1023, 70_000, 128 << 10, 128<<10 + 1, 3 << 20} {
		for _, head := range []inbound.Head{{}, {Method: "GET", Query: "a b=%ff", Headers: strings.Repeat("A: \xff\n", 12_000)}} {
			arrival := db.Arrival(fmt.Sprint(size, head.Method))
			sent := bytes.Repeat([]byte("\n"), size)
			_, _ = random.Read(sent[size/2:]) // never fails
			arrival.Head, arrival.Events[0].Body = head, sent
			body, err := db.Body(t.Context(), db.Add(arrival).Seq)
			request, _ := db.Request(t.Context(), body)
			if err != nil || !bytes.Equal(body.Bytes, sent) || request.Head != head {
				t.Errorf("%d bytes after %q: got %d and %.40q, %v", size, head.Method, len(body.Bytes), request.Head, err)
			}
		}
	}
}

func TestADamagedBodyIsAnErrorThatHoldsUpNoCursor(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	event := db.Add(db.Arrival("a", "b"))
	db.Run(fmt.Sprintf(`UPDATE bodies SET body = substr(body, 1, length(body) - 1) || x'ff00' WHERE seq = %d`, event.Seq))
	if _, err := db.Body(t.Context(), event.Seq); err == nil {
		t.Error("it was read")
	}
	if events, err := db.Unindexed(t.Context(), 10, 1<<20); err != nil || len(events) != 2 {
		t.Errorf("the indexer gets %d events: %v", len(events), err)
	}
}
