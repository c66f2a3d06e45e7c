package web

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAValueLeavesMemoryInTimeOrWhenNewerOnesNeedItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kept := newExpiring[string, string](2, time.Minute)
		kept.add("a", "first")
		if got := kept.add("a", "second"); got != "first" {
			t.Errorf("the key was given %q", got)
		}
		time.Sleep(30 * time.Second)
		kept.add("b", "")
		kept.add("c", "")
		if _, ok := kept.get("a"); ok {
			t.Error("the oldest value is still there")
		}
		kept.add("a", "again")
		time.Sleep(59 * time.Second)
		if got, _ := kept.get("a"); got != "again" {
			t.Error("an earlier value's timer removed this one")
		}
		time.Sleep(2 * time.Second)
		if n := kept.cache.Len(); n != 0 {
			t.Errorf("%d values outlived their minute, with nobody asking for them", n)
		}
	})
}
