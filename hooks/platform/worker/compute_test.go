package worker_test

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"onceover/hooks/platform/worker"
)

func TestMapKeepsTheOrder(t *testing.T) {
	got, err := worker.Map(t.Context(), []int{1, 2, 3, 4, 5}, func(n int) int { return n * n })
	if err != nil || !slices.Equal(got, []int{1, 4, 9, 16, 25}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAComputationThatHangsOrPanicsCostsOnlyItsItem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := make(chan struct{})
		defer close(hang)
		r := newReader(t, 4)
		r.work = func(ctx context.Context, item int64) error {
			_, err := worker.Map(ctx, []int64{item}, func(item int64) bool {
				switch item {
				case 2:
					<-hang
				case 3:
					panic("no")
				}
				return true
			})
			return err
		}
		r.run(10 * time.Minute)
		want := map[int64]worker.Cause{2: worker.TooSlow, 3: worker.Panicked}
		if !slices.Equal(r.done, []int64{1, 4}) || !maps.Equal(r.dead, want) {
			t.Errorf("done %v, dead %v", r.done, r.dead)
		}
	})
}
