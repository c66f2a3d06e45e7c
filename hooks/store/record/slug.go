package record

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// SlugPattern matches a valid slug.
var SlugPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

var slugWords = regexp.MustCompile(`[a-z0-9]+`)

// NormaliseSlug makes an empty slug from the first of the names that has a letter or a digit, or else from the noun.
func NormaliseSlug(app core.App, record *core.Record, noun string, names ...string) error {
	slug := strings.ToLower(strings.TrimSpace(record.GetString("slug")))
	given := slug != ""
	if given && !SlugPattern.MatchString(slug) {
		return Invalid("slug", "The slug takes letters, digits, - and _, and starts with a letter or a digit.")
	}
	var made string
	for _, name := range names {
		made = cmp.Or(made, strings.Join(slugWords.FindAllString(strings.ToLower(name), -1), "-"))
	}
	stem := cmp.Or(slug, fmt.Sprintf("%.50s", made), noun)
	for n := 1; ; n++ {
		slug = stem
		if n > 1 {
			slug += "-" + strconv.Itoa(n)
		}
		other, err := app.FindFirstRecordByData(record.Collection(), "slug", slug)
		if err != nil || other.Id == record.Id {
			record.Set("slug", slug)
			return IgnoreNoRows(err)
		}
		if given {
			return Invalid("slug", "Another "+noun+" has the slug "+slug+".")
		}
	}
}
