// Package suite holds what the tests of every package share: the seed and the check for leaked goroutines.
package suite

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"go.uber.org/goleak"
)

// Seed is where all randomness in tests starts: ONCEOVER_TEST_SEED, or 1. `make soak` picks and prints a new one.
func Seed() uint64 {
	seed, _ := strconv.ParseUint(os.Getenv("ONCEOVER_TEST_SEED"), 10, 64)
	return max(seed, 1)
}

// Main is a package's TestMain. It seeds the property tests, and fails when a goroutine outlives the tests.
func Main(m *testing.M) {
	checks := "25"
	if os.Getenv("ONCEOVER_TEST_SOAK") != "" {
		checks = "200"
	}
	// These are defaults, since the command line is parsed later. A package with no property test has neither flag.
	_ = flag.Set("rapid.seed", strconv.FormatUint(Seed(), 10))
	_ = flag.Set("rapid.checks", checks)
	goleak.VerifyTestMain(m)
}
