package sources

import (
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"onceover/hooks/event/preset"
)

// hues is the number of hue-N classes in senders.css.
const hues = 10

// senderTile is a preset, or one of the other names that lead to it.
type senderTile struct {
	title, about, url string
	// mark and hue stand in for a logo. No two presets have the same mark.
	mark, hue string
	// words are what a search looks in, here and in senders.js.
	words string
	// alias tiles appear only when they are searched for.
	alias, shown bool
}

type senderGroup struct {
	title string
	tiles []senderTile
	shown bool
}

// presetTiles holds each preset's own tile by its title, so that a source has the mark that it was chosen by.
var presetTiles = sync.OnceValue(func() map[string]senderTile {
	groups, _ := senderGroups(preset.All(), "")
	tiles := map[string]senderTile{}
	for _, group := range groups {
		for _, tile := range group.tiles {
			if !tile.alias {
				tiles[tile.title] = tile
			}
		}
	}
	return tiles
})

// senderGroups returns every tile, also those that the query hides, so that a script can search without asking again.
func senderGroups(presets []*preset.Preset, query string) (groups []senderGroup, found int) {
	wanted := strings.Fields(searchable(query))
	taken := map[string]bool{}
	for i, p := range presets {
		if i == 0 || p.Group != presets[i-1].Group {
			groups = append(groups, senderGroup{title: string(p.Group)})
		}
		group := &groups[len(groups)-1]
		words := []string{p.Title, strings.ReplaceAll(p.Title, " ", ""), p.Name, p.About, group.title}
		own := senderTile{
			title: p.Title, about: p.About, url: "/sources/new?preset=" + p.Name, mark: monogram(p.Title, taken),
			hue:   "hue-" + strconv.Itoa(i*3%hues), // steps of 3 keep neighbours far apart in colour
			words: searchable(strings.Join(words, " ")),
		}
		taken[own.mark] = true
		// These stand for many services, whose names say more than a description.
		if p.Group == preset.General && len(p.Aliases) > 0 {
			own.about = strings.Join(p.Aliases[:min(len(p.Aliases), 4)], ", ") + " and more"
		}
		tiles, siblings := []senderTile{own}, map[string]bool{}
		for _, name := range p.Aliases {
			mark := monogram(name, siblings)
			siblings[mark] = true
			tiles = append(tiles, senderTile{
				title: name, about: "Through " + p.Title, url: own.url + "&as=" + url.QueryEscape(name),
				mark: mark, hue: own.hue, words: searchable(name + " " + strings.ReplaceAll(name, " ", "")), alias: true,
			})
		}
		for _, tile := range tiles {
			tile.shown = tile.matches(wanted)
			if tile.shown {
				group.shown = true
				found++
			}
			group.tiles = append(group.tiles, tile)
		}
	}
	return groups, found
}

func (t senderTile) matches(wanted []string) bool {
	for _, word := range wanted {
		if !strings.Contains(t.words, word) {
			return false
		}
	}
	return len(wanted) > 0 || !t.alias
}

// searchable drops case and punctuation, so that "email" finds "E-mail".
func searchable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, strings.ToLower(text))
}

// monogram gives two letters that are not taken: the capitals of "GitHub", else the first with a later one.
func monogram(title string, taken map[string]bool) string {
	letters := []rune(title)
	for _, fits := range []func(rune) bool{unicode.IsUpper, unicode.IsLetter} {
		for _, r := range letters[1:] {
			if mark := strings.ToUpper(string(letters[0])) + string(r); fits(r) && !taken[mark] {
				return mark
			}
		}
	}
	return string(letters[:min(len(letters), 3)])
}
