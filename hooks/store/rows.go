package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"onceover/hooks/platform/sqlite"
)

// querier is the read pool or a transaction.
type querier = sqlite.Querier

// all returns a query's rows; columns says where each column of a row goes.
func all[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	return sqlite.All(ctx, q, columns, query, args...)
}

// one returns a query's first row, or ErrNotFound.
func one[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) (row T, err error) {
	list, err := all(ctx, q, columns, query, args...)
	if err != nil {
		return row, err
	}
	if len(list) == 0 {
		return row, ErrNotFound
	}
	return list[0], nil
}

// value is the columns function of a query with a single column.
func value[T any](v *T) []any { return []any{v} }

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// millis gives a time as our tables hold it, with 0 for the zero time.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// date gives a time as PocketBase's date fields hold it.
func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(types.DefaultDateLayout)
}

// when scans what millis or date wrote. NULL, 0 and "" are the zero time.
type when struct{ t *time.Time }

func (w when) Scan(column any) (err error) {
	*w.t = time.Time{}
	switch v := column.(type) {
	case nil:
	case int64:
		if v != 0 {
			*w.t = time.UnixMilli(v).UTC()
		}
	case string:
		if v != "" {
			*w.t, err = time.Parse(types.DefaultDateLayout, v)
		}
	default:
		err = fmt.Errorf("a %T is not a time", column)
	}
	return err
}

// span scans a number of milliseconds.
type span struct{ d *time.Duration }

func (s span) Scan(column any) error {
	ms, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a %T is not a number of milliseconds", column)
	}
	*s.d = time.Duration(ms) * time.Millisecond
	return nil
}

// decoded scans JSON, or NULL.
type decoded[T any] struct{ value *T }

func (d decoded[T]) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(cmp.Or(text, "null")), d.value)
}

// seqList passes a list of seqs to a query, as JSON. It must be the first argument: write `seq IN `+listed to use it.
type seqList []int64

const listed = `(SELECT value FROM json_each(?1))`

func (l seqList) Value() (driver.Value, error) {
	if l == nil {
		return "[]", nil
	}
	text, err := json.Marshal([]int64(l))
	return string(text), err
}

// textList gives a list as the JSON that decoded scans.
func textList(list []string) string {
	text, _ := json.Marshal(list) // strings always encode
	return string(text)
}

func allowNoRow(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
