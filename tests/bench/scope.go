package main

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

// scope stands in for a test, so that the harness can run processes here. Its
// processes and folders go when it ends.
type scope struct {
	testing.TB // only the methods below are called

	dir      string
	cleanups []func()
	err      error
}

// attempt runs work in a scope, and returns what made it fail.
func attempt(dir string, work func(*scope)) (err error) {
	s := &scope{dir: dir}
	defer func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
		err = s.err
		if err != nil {
			_ = recover() // Fatalf's own
		}
	}()
	work(s)
	return nil
}

// within runs work in a scope that ends first, and fails if that does.
func (s *scope) within(work func(*scope)) { s.must(attempt(s.dir, work)) }

func (s *scope) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scope) Fatalf(format string, args ...any) {
	s.err = fmt.Errorf(format, args...)
	panic(s.err)
}

func (s *scope) Fatal(args ...any)               { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *scope) Failed() bool                    { return s.err != nil }
func (s *scope) Helper()                         {}
func (s *scope) Cleanup(cleanup func())          { s.cleanups = append(s.cleanups, cleanup) }
func (s *scope) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// TempDir avoids the system's temporary folder, where a sync may cost nothing.
func (s *scope) TempDir() string {
	dir, err := os.MkdirTemp(s.dir, "run-")
	s.must(err)
	s.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
