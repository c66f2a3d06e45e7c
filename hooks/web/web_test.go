package web

import (
	"context"
	"net/url"
	"testing"
	"time"

	"onceover/hooks/insight/search"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
	"onceover/views"
)

func TestCellsThatASpreadsheetWouldChangeAreMarkedAsText(t *testing.T) {
	for _, cell := range []string{"=1+1", "+49 30", "-2", "@SUM(A1)", " =1", "\u200b=1", "＝1", "\tx", "123456789012", "007", "1e5", "1.10", "2026-03-02", "1/2"} {
		if got := AsText(cell); got != "'"+cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	if got := AsText("a;=1+1; b"); got != "a;'=1+1; b" {
		t.Errorf("got %q", got)
	}
	for _, cell := range []string{"", "1234", "evt_1", "e1", "a=b", "3 commits pushed"} {
		if got := AsText(cell); got != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func filterOfDay(day string, now time.Time) (store.Filter, error) {
	_, filter, err := search.Reader{Now: now}.ReadQuery(context.Background(), url.Values{"from": {day}, "to": {day}})
	return filter, err
}

func TestDaysAreTheReaders(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 30, 12, 0, 0, 0, berlin)
	day, err := filterOfDay("2026-03-29", now)
	from, to := day.From, day.To
	if err != nil || to.Sub(from) != 23*time.Hour { // the clocks went forward
		t.Errorf("got %s to %s, %v", from, to, err)
	}

	db := storetest.New(t)
	site := Site{Store: db.Store}
	add := func(id string, at time.Time) views.Chart {
		arrival := db.Arrival(id)
		arrival.ReceivedAt = at
		db.Add(arrival)
		chart, err := site.TrafficChart(t.Context(), nil, now)
		if err != nil {
			t.Fatal(err)
		}
		return chart
	}
	if chart := add("a", now.Add(-time.Hour)); len(chart.Bars) != 24 || chart.Bars[22].Lower != 1 {
		t.Errorf("by the hour: %+v", chart)
	}
	add("a", to.Add(-time.Minute))
	if bars := add("b", from.Add(time.Minute)).Bars; len(bars) != 30 || bars[28].Lower != 1 || bars[28].Upper != 1 || bars[29].Lower != 1 {
		t.Errorf("by the day: %+v", bars)
	}
}
