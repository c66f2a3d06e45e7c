package forward

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"onceover/hooks/event/filter"
)

// expressionTime is how long one expression may run on an event, and again for each MiB of it.
const expressionTime = time.Second

// errTooSlow is the cause of a failure by an expression that was stopped.
var errTooSlow = errors.New("it ran for too long")

// unsendable is why an event's request cannot be made. No retry helps until the destination is changed.
type unsendable struct {
	what  string // a sentence of ours
	cause error  // may quote the event
}

func (u unsendable) Error() string { return u.what + " " + u.cause.Error() }
func (u unsendable) Unwrap() error { return u.cause }

// expressions keeps the destinations' jq compiled.
type expressions struct{ byText sync.Map }

func (e *expressions) compiled(text string) (*filter.Expression, error) {
	if found, ok := e.byText.Load(text); ok {
		return found.(*filter.Expression), nil
	}
	expression, err := filter.Compile(text)
	if err == nil {
		e.byText.Store(text, expression)
	}
	return expression, err
}

// passes reports whether a standard message passes a filter.
func (e *expressions) passes(ctx context.Context, when string, message []byte) (bool, error) {
	return run(ctx, e, "The filter failed on this event.", when, message, (*filter.Expression).True)
}

// reshape returns what is sent in a standard message's place.
func (e *expressions) reshape(ctx context.Context, body string, message []byte) ([]byte, error) {
	return run(ctx, e, "The reshaping failed on this event.", body, message, (*filter.Expression).JSON)
}

// run returns an unsendable error, unless it is ctx that has ended.
func run[T bool | []byte](ctx context.Context, e *expressions, failure, text string, message []byte,
	result func(*filter.Expression, context.Context, filter.Input) (T, error)) (got T, err error) {
	expression, err := e.compiled(text)
	if err != nil {
		return got, unsendable{failure, err}
	}
	input, err := filter.Read(message)
	if err != nil {
		return got, unsendable{failure, err}
	}
	allowed := expressionTime * time.Duration(1+len(message)>>20)
	limited, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	got, err = result(expression, limited, input)
	switch {
	case err == nil:
		return got, nil
	case ctx.Err() != nil:
		return got, ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("%w, and was stopped after %s", errTooSlow, allowed)
	}
	return got, unsendable{failure, err}
}
