package settings

import (
	"errors"
	"math"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
	"github.com/dustin/go-humanize"

	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/variable"
)

// Parse reads variables into a struct with env tags. A value that cannot be read is a [variable.Error].
func Parse[T any](variables map[string]string) (T, error) {
	config, err := env.ParseAsWithOptions[T](env.Options{Environment: variables})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		err = variable.Invalid(variableOf(reflect.TypeFor[T](), bad.Name), "is not a valid "+kindOf(bad.Type))
	}
	return config, err
}

// variableOf finds the variable behind a field, which env's errors do not name.
// They do repeat the value, which may be a secret.
func variableOf(config reflect.Type, fieldName string) string {
	for field := range config.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
		if name == "" && field.Type.Kind() == reflect.Struct {
			name = variableOf(field.Type, fieldName)
		} else if field.Name != fieldName {
			continue
		}
		if name != "" {
			return name
		}
	}
	return ""
}

// kindOf says what a value of a type looks like.
func kindOf(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[time.Duration]():
		return "duration, such as 90s or 2m"
	case reflect.TypeFor[*url.URL]():
		return "URL"
	case reflect.TypeFor[ByteSize]():
		return "size, such as 500kB or 2MiB"
	case reflect.TypeFor[uint16]():
		return "port number"
	case reflect.TypeFor[guard.Allowed]():
		return "list of CIDRs, such as 10.0.0.0/8,127.0.0.1/32"
	case reflect.TypeFor[int](), reflect.TypeFor[int64]():
		return "whole number"
	}
	return "value"
}

// ByteSize is a number of bytes, written as 1048576, 500kB or 2 MiB.
type ByteSize int64

// UnmarshalText reads a size.
func (b *ByteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	*b = ByteSize(min(n, math.MaxInt64))
	return err
}
