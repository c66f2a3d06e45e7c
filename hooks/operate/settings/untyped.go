package settings

import (
	"errors"
	"strings"

	"onceover/hooks/platform/variable"
)

// typed serves the checks that do not return a [variable.Error] yet.
func typed(err error) error {
	if _, is := errors.AsType[variable.Error](err); is || err == nil {
		return err
	}
	name, problem, _ := strings.Cut(err.Error(), " ")
	if strings.Contains(problem, AlertURL) {
		return variable.Error{Name: name, Problem: strings.Replace(problem, AlertURL, "%s", 1), Other: AlertURL}
	}
	return variable.Invalid(name, problem)
}
