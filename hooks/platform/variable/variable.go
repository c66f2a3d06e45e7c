// Package variable says what is wrong with a setting. A setting goes by the name of its environment variable.
package variable

import "strings"

// Error refuses a variable's value. It never quotes the value, which may be a secret.
type Error struct {
	Name    string
	Problem string // the rest of a sentence that begins with the name, such as "must be from 1 to 256"
	// Other is a second variable that the problem is about. It takes the place of %s there.
	Other string
}

// Invalid returns an [Error] about one variable.
func Invalid(name, problem string) error { return Error{Name: name, Problem: problem} }

func (e Error) Error() string { return e.Sentence(func(name string) string { return name }) }

// Sentence words the error, and calls each variable what label returns for it.
func (e Error) Sentence(label func(name string) string) string {
	problem := e.Problem
	if e.Other != "" {
		problem = strings.Replace(problem, "%s", label(e.Other), 1)
	}
	return label(e.Name) + " " + problem
}
