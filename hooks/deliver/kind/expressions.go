package kind

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"onceover/hooks/event/filter"
)

// ExpressionTime is how long one expression may run on an event, and again for each MiB of it.
const ExpressionTime = time.Second

// ErrTooSlow is the cause of a failure by an expression that was stopped.
var ErrTooSlow = errors.New("it ran for too long")

// Expressions keeps the destinations' jq compiled.
type Expressions struct{ byText sync.Map }

func (e *Expressions) compiled(text string) (*filter.Expression, error) {
	if found, ok := e.byText.Load(text); ok {
		return found.(*filter.Expression), nil
	}
	expression, err := filter.Compile(text)
	if err == nil {
		e.byText.Store(text, expression)
	}
	return expression, err
}

// Passes reports whether a standard message passes a filter.
func (e *Expressions) Passes(ctx context.Context, when string, message []byte) (bool, error) {
	return run(ctx, e, "The filter failed on this event.", when, message, (*filter.Expression).True)
}

// reshape returns what is sent in a standard message's place.
func (e *Expressions) reshape(ctx context.Context, body string, message []byte) ([]byte, error) {
	return run(ctx, e, "The reshaping failed on this event.", body, message, (*filter.Expression).JSON)
}

// run returns an Unsendable error, unless it is ctx that has ended.
func run[T bool | []byte](ctx context.Context, e *Expressions, failure, text string, message []byte,
	result func(*filter.Expression, context.Context, filter.Input) (T, error)) (got T, err error) {
	expression, err := e.compiled(text)
	if err != nil {
		return got, Unsendable{failure, err}
	}
	input, err := filter.Read(message)
	if err != nil {
		return got, Unsendable{failure, err}
	}
	allowed := ExpressionTime * time.Duration(1+len(message)>>20)
	limited, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	got, err = result(expression, limited, input)
	switch {
	case err == nil:
		return got, nil
	case ctx.Err() != nil:
		return got, ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("%w, and was stopped after %s", ErrTooSlow, allowed)
	}
	return got, Unsendable{failure, err}
}

// Forget drops the compiled expressions, of which some may no longer be in use.
func (e *Expressions) Forget() { e.byText.Clear() }
