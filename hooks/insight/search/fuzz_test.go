package search_test

import (
	"slices"
	"testing"

	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
)

// Whatever is typed, SQLite accepts the query, the count is that of the pages, and no hidden source's event is found.
func FuzzTypedText(f *testing.F) {
	for _, typed := range []string{"order 5512", "#5512 -refund", "what happened to order no. 5512?", `-"blue wool" “mug`, "<ann@example.com>", "$1,042.50", "-42,50€",
		"+1 (415) 555-5512", "Köhler 東京", "order:5512 NEAR(a b) OR *", "order ʞ1", "#", "- -- -\x00\xff", "1 order", "№ 0 0000000"} {
		f.Add(typed)
	}
	in := storytest.New(f)
	in.Put(slices.Concat(storytest.Story5512(), storytest.Neighbours())...)
	visible := in.Sources.BySlug("shopify").ID

	f.Fuzz(func(t *testing.T, typed string) {
		ctx := store.WithScope(t.Context(), store.Only(visible))
		found, err := search.Resolve(ctx, in.Finder, typed, store.Filter{})
		if err != nil {
			t.Fatal(err)
		}
		seen := map[int64]bool{}
		for _, s := range []search.Search{found, found.Others()} {
			listed := 0
			for page := (search.Page{More: true}); page.More; listed += len(page.Events) {
				if page, err = s.Page(ctx, page.Next, 3); err != nil {
					t.Fatalf("%s: %v", s.Filter.Match, err)
				}
				for _, event := range page.Events {
					if event.SourceID != visible || seen[event.Seq] {
						t.Fatalf("%s is hidden, or was listed before", event.EventID)
					}
					seen[event.Seq] = true
				}
			}
			if count, err := s.Count(ctx); err != nil || count.N != listed {
				t.Fatalf("%d are listed and %d counted: %v", listed, count.N, err)
			}
		}
	})
}
