package bucket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Every error of a [Bucket] is one of these, or the context's.
var (
	ErrNotFound = fmt.Errorf("the bucket has no such object: %w", fs.ErrNotExist)
	ErrConflict = errors.New("another writer came first")
	// ErrUnavailable is transient.
	ErrUnavailable = errors.New("the bucket does not answer")
	// ErrRefused lasts until someone changes the keys, the URL or the bucket.
	ErrRefused = errors.New("the bucket refuses the request")

	errUnsupported = fmt.Errorf("%w as one that it does not know", ErrRefused)
)

func explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	answer, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || answer.HTTPStatusCode() < http.StatusMultipleChoices {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure
		}
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	status, code := answer.HTTPStatusCode(), http.StatusText(answer.HTTPStatusCode())
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		code = named.ErrorCode()
	}
	kind := ErrRefused
	switch {
	case status == http.StatusPreconditionFailed, status == http.StatusConflict:
		return ErrConflict
	case status == http.StatusNotFound && code != "NoSuchBucket":
		return ErrNotFound
	case status == http.StatusNotImplemented, status == http.StatusBadRequest && code != "RequestTimeout":
		kind = errUnsupported
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, code == "RequestTimeout":
		kind = ErrUnavailable
	}
	return fmt.Errorf("%w (%d %s)", kind, status, code)
}

// HonoursConditions tries on an object of its own whether the bucket refuses writes whose conditions do not hold.
// Some servers reject the headers, and some ignore them.
func (b *Bucket) HonoursConditions(ctx context.Context, key string) (bool, error) {
	refuses := func(only If) (bool, error) {
		_, err := b.Put(ctx, key, strings.NewReader("Onceover tests conditional writes on this object.\n"), only)
		switch {
		case errors.Is(err, ErrConflict):
			return true, nil
		case errors.Is(err, errUnsupported):
			return false, nil
		}
		return false, err
	}
	honours, err := refuses(If{Absent: true})
	if !honours && err == nil { // it may just have been absent
		honours, err = refuses(If{Absent: true})
	}
	if !honours {
		return false, err
	}
	return refuses(If{Version: `"00000000000000000000000000000000"`})
}
