package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/filter"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	suite.Main(m)
}

// payload is a message with nothing else.
type payload []byte

func (p payload) Size() int { return len(p) }

func (p payload) WriteFor(w io.Writer, e *filter.Expression) error {
	_, err := fmt.Fprintf(w, `{"payload":%s}`, bytes.Join(e.Excerpt("payload", p), nil))
	return err
}

func newRunner(t testing.TB, children int) *Runner {
	r := NewRunner(children, 48e6)
	t.Cleanup(r.Close)
	return r
}

func expectWorking(t *testing.T, r *Runner) {
	t.Helper()
	got, err := r.JSON(t.Context(), "{id: .payload.id}", payload(`{"id":820982911946154508}`), time.Minute)
	if string(got) != `{"id":820982911946154508}` || err != nil {
		t.Fatalf("an ordinary expression gave %s, %v", got, err)
	}
}

func TestAnExpressionFailsAtEachLimitAndTheNextRuns(t *testing.T) {
	r := newRunner(t, 1)
	message := payload(`{"n":700000000}`)
	for text, want := range map[string]string{
		`"★" * .payload.n`:                    "more memory than the 48 MB",
		`[range(.payload.n) | "x" * 1000]`:    "more memory than the 48 MB",
		`reduce range(99) as $i ("x"; . + .)`: "more memory than the 48 MB",
		`def f: [f]; f`:                       "more memory than the 48 MB",
		`"x" * 2000000`:                       "its result has 2000002 bytes",
		`error("x" * 1e6)`:                    "xxx",
	} {
		_, err := r.JSON(t.Context(), text, message, time.Minute)
		if !errors.As(err, new(Failure)) || !strings.Contains(err.Error(), want) || len(err.Error()) > maxReason {
			t.Errorf("%s: got %.200v, want %q", text, err, want)
		}
		expectWorking(t, r)
	}
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	if _, err := r.JSON(t.Context(), ".", payload(deep), time.Minute); !errors.As(err, new(Failure)) {
		t.Errorf("a deep message: %v", err)
	}
	if _, _, err := r.True(t.Context(), "last(repeat(1))", payload("{}"), 20*time.Millisecond); !errors.Is(err, ErrTooSlow) {
		t.Errorf("an endless filter: %v", err)
	}
	expectWorking(t, r)
}

func TestAChildThatDiedWhileIdleFailsNoEvent(t *testing.T) {
	r := newRunner(t, 1)
	expectWorking(t, r)
	if err := r.idle[0].command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	expectWorking(t, r)
}

func TestAnEndlessExpressionTakesOneChildAndEndsWithItsContext(t *testing.T) {
	r := newRunner(t, 2)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	for range 4 {
		go func() {
			_, _, err := r.True(ctx, "last(repeat(1))", payload("{}"), time.Hour)
			ended <- err
		}()
	}
	for range 20 {
		expectWorking(t, r)
	}
	cancel()
	for range 4 {
		if err := <-ended; !errors.Is(err, context.Canceled) || errors.As(err, new(Failure)) {
			t.Errorf("got %v", err)
		}
	}
}

// BenchmarkFilter compares a child with running the filter in this process on the whole message.
func BenchmarkFilter(b *testing.B) {
	const text = `.payload.total | tonumber > 100`
	for _, items := range []int{8, 80} {
		item := `{"id":866550311766439020,"title":"A mug","price":"19.99","quantity":1,"sku":"MUG-1","tax":null},`
		message := `{"items":[` + strings.Repeat(item, items) + `{}],"total":"120.00"}`
		b.Run(fmt.Sprint(len(message), " bytes in a child"), func(b *testing.B) {
			r, message := newRunner(b, 1), payload(message)
			for b.Loop() {
				if passes, _, err := r.True(b.Context(), text, message, time.Second); !passes {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint(len(message), " bytes in process"), func(b *testing.B) {
			expression, _ := filter.Compile(text)
			for b.Loop() {
				in, _ := filter.Read(strings.NewReader(`{"payload":` + message + "}"))
				if passes, err := expression.True(in); !passes {
					b.Fatal(err)
				}
			}
		})
	}
}
