package source_test

import (
	"testing"
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

func row(slug string, perMinute int) store.Source {
	return store.Source{ID: "id-" + slug, Slug: slug, PresetName: "generic", Options: "null", MaxPerMinute: perMinute}
}

func TestASourceThatCannotBeReadIsLeftOutAlone(t *testing.T) {
	good, laterPreset, laterOption := row("shop", 0), row("preset", 0), row("option", 0)
	good.FormerSlug, laterPreset.PresetName, laterOption.Options = "store", "later", `{"later":true}`
	var set source.Set
	if set.Loaded() || set.BySlug("shop") != nil {
		t.Fatal("the zero set is not empty")
	}
	if err := set.Replace([]store.Source{laterPreset, good, laterOption}); err == nil || len(set.All()) != 1 {
		t.Fatalf("has %d sources: %v", len(set.All()), err)
	}
	if shop := set.All()[0]; set.BySlug("SHOP") != shop || set.ByID("id-shop") != shop || set.FormerlyAt("Store") != shop {
		t.Error("the source that works is not found")
	}
	if !set.LeftOut("Preset") || !set.LeftOut("option") || set.LeftOut("unknown") {
		t.Error("an unknown slug is not told from one that is left out")
	}
	if got := set.FreeSlug("shop") + " " + set.FreeSlug("new"); got != "shop-2 new" {
		t.Errorf("the free slugs are %s", got)
	}
}

func TestARateLimitKeepsItsCountUntilItChanges(t *testing.T) {
	var set source.Set
	now := time.Now()
	admitted := func(perMinute int) (n int) {
		if err := set.Replace([]store.Source{row("shop", perMinute)}); err != nil {
			t.Fatal(err)
		}
		for n < 100 && set.BySlug("shop").Admit(now) == nil {
			n++
		}
		return n
	}
	if got := [...]int{admitted(2), admitted(2), admitted(0), admitted(3)}; got != [...]int{2, 0, 100, 3} {
		t.Errorf("admitted %v", got)
	}
	if refusal := set.BySlug("shop").Admit(now); refusal.RetryAfter != 20 {
		t.Errorf("at three a minute, the next is due in %d s", refusal.RetryAfter)
	}
}
