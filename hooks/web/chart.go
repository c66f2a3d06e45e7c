package web

import (
	"context"
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/views"
)

const chartDays, chartHours = 30, 24

// FirstChartDay is where a chart by the day begins.
func FirstChartDay(now time.Time) time.Time { return store.DayStart(now, 1-chartDays) }

// FirstChartHour is where a chart by the hour begins.
func FirstChartHour(now time.Time) time.Time {
	return now.Truncate(time.Hour).Add((1 - chartHours) * time.Hour)
}

// TrafficChart gives the traffic of one source or, with nil, of all.
func (s *Site) TrafficChart(ctx context.Context, source *source.Source, now time.Time) (views.Chart, error) {
	var sourceID string
	var query views.Query
	if source != nil {
		sourceID = source.ID
		query.Source = source.Slug
	}
	traffic, err := s.Store.Traffic(ctx, sourceID, FirstChartDay(now), now)
	chart := ChartOf(views.Traffic, TrafficBars(traffic), now)
	if len(chart.Bars) == chartDays {
		chart.Days = &query
	}
	return chart, err
}

// TrafficBars stacks each hour's duplicates on its events.
func TrafficBars(traffic []store.Hour) []views.Bar {
	bars := make([]views.Bar, len(traffic))
	for i, hour := range traffic {
		bars[i] = views.Bar{Start: hour.Start, Lower: hour.Events, Upper: hour.Duplicates}
	}
	return bars
}

// ChartOf sums counts by the reader's day or, while all of them are among the last 24 hours, by the hour.
func ChartOf(series views.Series, counts []views.Bar, now time.Time) views.Chart {
	if len(counts) == 0 || !counts[0].Start.Before(FirstChartHour(now)) {
		return HourlyChart(series, counts, now)
	}
	chart := views.Chart{Series: series, Title: "Last 30 days", Layout: "2 Jan", Bars: make([]views.Bar, chartDays)}
	for i := range chart.Bars {
		chart.Bars[i].Start = store.DayStart(now, i+1-chartDays)
	}
	return filled(chart, counts)
}

// HourlyChart sums counts by the hour, for the last 24.
func HourlyChart(series views.Series, counts []views.Bar, now time.Time) views.Chart {
	chart := views.Chart{Series: series, Title: "Last 24 hours", Layout: "Mon 15:04", Bars: make([]views.Bar, chartHours)}
	for i := range chart.Bars {
		chart.Bars[i].Start = FirstChartHour(now).Add(time.Duration(i) * time.Hour)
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
