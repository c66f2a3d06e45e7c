package search_test

import (
	"maps"
	"testing"

	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story/storytest"
)

func TestAResultSaysWhyWhereItsLineDoesNot(t *testing.T) {
	x := shop(t)
	x.Put(storytest.Order("flat", 7100, "5.00", "eve@example.com", `,"shipping_address":{"address2":"Apt #5512","city":"Köln"},"note":"Leave the parcels at #6002"`))
	for typed, want := range map[string]map[string]string{
		"#5512 refund":            {"refund": "In the story of Order 5512. Names the order by its id, 8200000005512"},
		"#6002":                   {"flat": "note: Leave the parcels at #6002"},
		"koeln parcel eve":        {"flat": "shipping_address.city: Köln; note: Leave the parcels at #6002"},
		"eve@example.com":         {"flat": ""},
		"$55.12":                  {"cents": ""},
		"415 555 5512":            {"phone": "phone: +1 415 555 5512"},
		"dispute ann@example.com": {"dispute": "Another event of its story has “ann@example.com”"},
	} {
		found, got := x.resolve(typed), map[string]string{}
		page, err := found.Page(t.Context(), search.Place{}, 10)
		for _, event := range page.Events {
			why, err := found.Why(t.Context(), event)
			if err != nil {
				t.Fatal(err)
			}
			got[event.EventID] = why.String()
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %q, %v", typed, got, err)
		}
	}

	const story = "dispute refund charge intent order checkout"
	x.expect(map[string]string{"5512": story, "#5512": story})
	for typed, want := range map[string]string{"5512": "", "#6002": "6002", "6002": "6002", "order 6002": "6002", "mug": ""} {
		if got := x.resolve(typed).Unknown; got != want {
			t.Errorf("%s: no story is said to have %q, want %q", typed, got, want)
		}
	}
}
