package v1

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"onceover/hooks/insight/search"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

var now = time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)

func parse(t *testing.T, query string) (store.Filter, error) {
	t.Helper()
	var sources source.Set
	if err := sources.Replace([]store.Source{
		{ID: "s1", Slug: "shop", PresetName: "generic", Options: "null"}, {ID: "s2", Slug: "payroll", PresetName: "generic", Options: "null"},
	}); err != nil {
		t.Fatal(err)
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	if err := checkNames(values, append(paging, search.FilterNames...)); err != nil {
		return store.Filter{}, err
	}
	return parseFilter(store.WithScope(t.Context(), store.Only("s1")), search.Reader{Sources: &sources, Now: now}, values)
}

func TestAFilterTakesAPeriodByEitherClock(t *testing.T) {
	f, err := parse(t, "source=SHOP&since=2h&until=2026-03-31T13:30:00+02:00&limit=3")
	if err != nil || f.SourceID != "s1" || !f.From.Equal(now.Add(-2*time.Hour)) || !f.To.Equal(now.Add(-30*time.Minute)) {
		t.Errorf("got %+v, %v", f, err)
	}
	f, err = parse(t, "from=2026-03-30&to=2026-03-30&by=Happened")
	if err != nil || !f.From.IsZero() || !f.HappenedFrom.Equal(now.Add(-36*time.Hour)) || !f.HappenedTo.Equal(now.Add(-12*time.Hour)) {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestAFilterRefusesWhatItWouldIgnore(t *testing.T) {
	for query, want := range map[string]string{
		"sorce=shop":                 `no parameter "sorce"`,
		"type=a&type=b":              `"type" is given more than once`,
		"source=payroll":             `no source named "payroll"`,
		"until=soon":                 "until must be",
		"since=1h&until=2h":          "since must be before until",
		"since=1h&period=7d":         "in one way",
		"period=7d&from=2026-01-01":  "in one way",
		"by=sent":                    `not "sent"`,
		"forward=failed":             "only an admin",
		"attention=whenever&limit=1": `not "whenever"`,
	} {
		if _, err := parse(t, query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}
}
