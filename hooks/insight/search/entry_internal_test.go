package search

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnEntryHasABoundedNumberOfDifferentWords(t *testing.T) {
	var many strings.Builder
	for i := range 2 * maxDistinct {
		fmt.Fprintf(&many, "same w%d\n", i)
	}
	if kept := firstDistinct(many.String()); !strings.HasSuffix(kept, fmt.Sprintf(" w%d\nsame", maxDistinct-2)) {
		t.Errorf("it ends in %q", kept[len(kept)-30:])
	}
	if repeated := strings.Repeat("the same words ", 10_000); firstDistinct(repeated) != repeated {
		t.Error("repeated words count against the limit")
	}
}
