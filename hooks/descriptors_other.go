//go:build !unix

package hooks

import "math"

func descriptorLimit() uint64 { return math.MaxUint64 }
