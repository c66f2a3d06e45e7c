package web

import (
	"fmt"
	"testing"
	"time"

	"onceover/hooks/store/storetest"
)

func TestTheChartAgreesWithTheFilterInEveryZone(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	site := Site{Store: db.Store}
	// Santiago skips midnight on 6 September.
	start := time.Date(2026, 9, 5, 0, 5, 0, 0, time.UTC)
	var times []time.Time
	add := func(at time.Time) {
		id := fmt.Sprint(len(times))
		arrival := db.Arrival(id, id)
		arrival.ReceivedAt, times = at, append(times, at)
		db.Add(arrival)
	}
	for i := range 3 * 24 * 4 {
		if i%7 != 0 {
			add(start.Add(time.Duration(i) * 15 * time.Minute))
		}
	}
	check := func(name string, now time.Time) {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		chart, err := site.TrafficChart(t.Context(), nil, now.In(zone))
		if err != nil {
			t.Fatal(err)
		}
		for _, bar := range chart.Bars {
			day, want := bar.Start.Format(time.DateOnly), int64(0)
			for _, at := range times {
				if at.In(zone).Format(time.DateOnly) == day {
					want++
				}
			}
			period, _ := filterOfDay(day, now.In(zone))
			found, err := db.Events(t.Context(), period, 1000)
			if err != nil || bar.Lower != want || bar.Upper != want || int64(len(found)) != want {
				t.Errorf("%s, %s: %d events and %d duplicates in the chart, %d by the filter, want %d (%v)", name, day, bar.Lower, bar.Upper, len(found), want, err)
			}
		}
	}
	for _, name := range []string{"UTC", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Eucla", "America/St_Johns", "America/Santiago"} {
		check(name, start.AddDate(0, 0, 5))
		check(name, start.AddDate(0, 0, 30)) // the chart starts among the events
	}
	add(time.Date(2026, 9, 5, 18, 40, 0, 0, time.UTC)) // a late one, into an hour that was split before
	check("Asia/Kolkata", start.AddDate(0, 0, 5))
}
