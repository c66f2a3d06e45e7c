package v1

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
)

const (
	maxBody              = 512 << 10
	usualLimit, maxLimit = 100, 1000
)

var paging = []string{"limit", "after"}

// takes returns the middleware that refuses any other parameter in the URL, since a filter that is ignored chooses
// too much.
func takes(names ...string) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		values, err := url.ParseQuery(e.Request.URL.RawQuery)
		if err != nil {
			return e.BadRequestError("The query cannot be read: "+payload.Line(err.Error(), 200), nil)
		}
		if err := checkNames(values, names); err != nil {
			return e.BadRequestError(err.Error(), nil)
		}
		return e.Next()
	}
}

func checkNames(values url.Values, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no parameter %.40q; there are: %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
		if len(values[name]) > 1 {
			return fmt.Errorf("the parameter %q is given more than once", name)
		}
	}
	return nil
}

func limitOf(e *core.RequestEvent) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(e.Request.URL.Query().Get("limit"), strconv.Itoa(usualLimit)))
	if err != nil || limit < 1 {
		return 0, e.BadRequestError(fmt.Sprintf("The limit must be a whole number from 1 to %d.", maxLimit), nil)
	}
	return min(limit, maxLimit), nil
}

// pageOf reads limit, and a cursor that is a number.
func pageOf(e *core.RequestEvent) (limit int, after int64, err error) {
	if text := e.Request.URL.Query().Get("after"); text != "" {
		if after, err = strconv.ParseInt(text, 10, 64); err != nil || after < 1 {
			return 0, 0, badCursor(e)
		}
	}
	limit, err = limitOf(e)
	return limit, after, err
}

func badCursor(e *core.RequestEvent) error {
	return e.BadRequestError("The value of after must be the next of an earlier answer.", nil)
}

// cutPage takes a list that was read with one more than the limit. next is nil on the last page.
func cutPage[T any](list []T, limit int, cursor func(T) string) (page []T, next *string) {
	if len(list) <= limit {
		return list, nil
	}
	return list[:limit], new(cursor(list[limit-1]))
}

// readJSON reads a request's body into a struct, whatever its content type, and leaves that as it is for an empty
// one. An unknown field is refused by name, so that a mistyped dry_run does nothing.
func readJSON[T any](e *core.RequestEvent) (request T, _ error) {
	decoder := json.NewDecoder(http.MaxBytesReader(e.Response, e.Request.Body, maxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&request)
	if err == nil && decoder.More() {
		err = errors.New("there is more after its end")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return request, e.BadRequestError("The body must be one JSON object: "+payload.Line(err.Error(), 200), nil)
	}
	return request, nil
}
