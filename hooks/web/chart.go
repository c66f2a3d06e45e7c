package web

import (
	"context"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
)

const chartDays, chartHours = 30, 24

func firstChartDay(now time.Time) time.Time { return store.DayStart(now, 1-chartDays) }

func firstChartHour(now time.Time) time.Time {
	return now.Truncate(time.Hour).Add((1 - chartHours) * time.Hour)
}

// chart gives the traffic of one source or, with nil, of all.
func (s *Site) chart(ctx context.Context, source *source.Source, now time.Time) (views.Chart, error) {
	var sourceID string
	var query views.Query
	if source != nil {
		sourceID, query.Source = source.ID, source.Slug
	}
	traffic, err := s.Store.Traffic(ctx, sourceID, firstChartDay(now), now)
	chart := chartOf(views.Traffic, trafficBars(traffic), now)
	if len(chart.Bars) == chartDays {
		chart.Days = &query
	}
	return chart, err
}

// sourceSparks gives each source's last 24 hours, by its id.
func (s *Site) sourceSparks(ctx context.Context, now time.Time) (map[string]views.Chart, error) {
	hours, err := s.Store.HoursBySource(ctx, firstChartHour(now))
	sparks := map[string]views.Chart{}
	for _, source := range s.Sources.All() {
		sparks[source.ID] = hourlyChart(views.Traffic, trafficBars(hours[source.ID]), now)
	}
	return sparks, err
}

func trafficBars(traffic []store.Hour) []views.Bar {
	bars := make([]views.Bar, len(traffic))
	for i, hour := range traffic {
		bars[i] = views.Bar{Start: hour.Start, Lower: hour.Events, Upper: hour.Duplicates}
	}
	return bars
}

func (s *Site) destinationChart(ctx context.Context, d forward.Destination, now time.Time) (views.Chart, error) {
	tries, err := s.Store.ForwardQuarters(ctx, d.Outbox, firstChartDay(now))
	return chartOf(views.Tries, tryBars(tries), now), err
}

// addSparks gives each destination its last 24 hours.
func (s *Site) addSparks(ctx context.Context, rows []views.DestinationRow, now time.Time) error {
	for i, d := range rows {
		tries, err := s.Store.ForwardQuarters(ctx, d.Outbox, firstChartHour(now))
		if err != nil {
			return err
		}
		rows[i].Spark = hourlyChart(views.Tries, tryBars(tries), now)
	}
	return nil
}

func tryBars(tries []store.ForwardQuarter) []views.Bar {
	bars := make([]views.Bar, len(tries))
	for i, quarter := range tries {
		bars[i] = views.Bar{Start: quarter.Start, Lower: quarter.Delivered, Upper: quarter.Failures}
	}
	return bars
}

// chartOf sums counts by the reader's day or, while all of them are among the last 24 hours, by the hour.
func chartOf(series views.Series, counts []views.Bar, now time.Time) views.Chart {
	if len(counts) == 0 || !counts[0].Start.Before(firstChartHour(now)) {
		return hourlyChart(series, counts, now)
	}
	chart := views.Chart{Series: series, Title: "Last 30 days", Layout: "2 Jan", Bars: make([]views.Bar, chartDays)}
	for i := range chart.Bars {
		chart.Bars[i].Start = store.DayStart(now, i+1-chartDays)
	}
	return filled(chart, counts)
}

func hourlyChart(series views.Series, counts []views.Bar, now time.Time) views.Chart {
	chart := views.Chart{Series: series, Title: "Last 24 hours", Layout: "Mon 15:04", Bars: make([]views.Bar, chartHours)}
	for i := range chart.Bars {
		chart.Bars[i].Start = firstChartHour(now).Add(time.Duration(i) * time.Hour)
	}
	return filled(chart, counts)
}

// filled adds counts, oldest first, to the bars in which they start.
func filled(chart views.Chart, counts []views.Bar) views.Chart {
	bar := 0
	for _, count := range counts {
		for bar+1 < len(chart.Bars) && !count.Start.Before(chart.Bars[bar+1].Start) {
			bar++
		}
		chart.Bars[bar].Lower += count.Lower
		chart.Bars[bar].Upper += count.Upper
	}
	return chart
}
