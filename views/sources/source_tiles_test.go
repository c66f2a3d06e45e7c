package sources

import (
	"slices"
	"testing"

	"onceover/hooks/event/preset"
)

func shownTiles(query string) (tiles []senderTile) {
	groups, _ := senderGroups(preset.All(), query)
	for _, group := range groups {
		tiles = append(tiles, slices.DeleteFunc(group.tiles, func(tile senderTile) bool { return !tile.shown })...)
	}
	return tiles
}

func TestEverySenderHasOneTileWithAMarkOfItsOwn(t *testing.T) {
	marks := map[string]bool{}
	for _, tile := range shownTiles("") {
		marks[tile.mark] = true
	}
	if tiles, want := len(shownTiles("")), len(preset.All()); tiles != want || len(marks) != want {
		t.Errorf("%d tiles have %d marks, want %d", tiles, len(marks), want)
	}
}

func TestSendersAreFoundByAnySpelling(t *testing.T) {
	for query, want := range map[string]string{
		"STRIPE": "stripe", "lemonsqueezy": "lemon-squeezy", " squeezy  lemon ": "lemon-squeezy", "checkout.com": "checkout",
		"email audiences": "mailchimp", "open ai": "standard-webhooks&as=OpenAI", "polar": "standard-webhooks&as=Polar",
	} {
		if tiles := shownTiles(query); len(tiles) != 1 || tiles[0].url != "/sources/new?preset="+want {
			t.Errorf("%q finds %v, want only %s", query, tiles, want)
		}
	}
}
