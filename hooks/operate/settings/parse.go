package settings

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Parse reads variables into a struct with env tags. An error names the variable at fault.
func Parse[T any](variables map[string]string) (T, error) {
	config, err := env.ParseAsWithOptions[T](env.Options{Environment: variables})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		err = fmt.Errorf("%s is not a valid %s", variableOf(reflect.TypeFor[T](), bad.Name), kindOf(bad.Type))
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

func kindOf(t reflect.Type) string {
	switch t.String() {
	case "time.Duration":
		return "duration, such as 90s or 2m"
	case "*url.URL":
		return "URL"
	case "hooks.ByteSize":
		return "size, such as 500kB or 2MiB"
	case "uint16":
		return "port number"
	case "guard.Allowed":
		return "list of CIDRs, such as 10.0.0.0/8,127.0.0.1/32"
	case "int", "int64":
		return "whole number"
	}
	return "value"
}
