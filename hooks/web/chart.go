package web

import (
	"context"
	"time"

	"onceover/hooks/forward"
	"onceover/views"
)

const chartDays, chartHours = 30, 24

func firstChartDay(now time.Time) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()+1-chartDays, 0, 0, 0, 0, now.Location())
}

// chart gives the traffic from all senders.
func (s *Site) chart(ctx context.Context, now time.Time) (views.Chart, error) {
	traffic, err := s.Store.Hours(ctx, "", firstChartDay(now), now)
	hours := make([]views.Bar, len(traffic))
	for i, hour := range traffic {
		hours[i] = views.Bar{Start: hour.Start, Lower: hour.Events, Upper: hour.Duplicates}
	}
	return chartOf(views.Traffic, hours, now), err
}

func (s *Site) destinationChart(ctx context.Context, d forward.Destination, now time.Time) (views.Chart, error) {
	tries, err := s.Store.ForwardHours(ctx, d.Outbox, firstChartDay(now))
	hours := make([]views.Bar, len(tries))
	for i, hour := range tries {
		hours[i] = views.Bar{Start: hour.Start, Lower: hour.Delivered, Upper: hour.Failures}
	}
	return chartOf(views.Tries, hours, now), err
}

// chartOf sums hours by the day or, while all of them are among the last 24, leaves them. Days are the reader's.
func chartOf(series views.Series, hours []views.Bar, now time.Time) views.Chart {
	chart := views.Chart{Series: series, Title: "Last 30 days", Layout: "2 Jan", Bars: make([]views.Bar, chartDays)}
	for i := range chart.Bars {
		chart.Bars[i].Start = firstChartDay(now).AddDate(0, 0, i)
	}
	if from := now.Truncate(time.Hour).Add((1 - chartHours) * time.Hour); len(hours) == 0 || !hours[0].Start.Before(from) {
		chart = views.Chart{Series: series, Title: "Last 24 hours", Layout: "Mon 15:04", Bars: make([]views.Bar, chartHours)}
		for i := range chart.Bars {
			chart.Bars[i].Start = from.Add(time.Duration(i) * time.Hour)
		}
	}

	bar := 0
	for _, hour := range hours {
		for bar+1 < len(chart.Bars) && !hour.Start.Before(chart.Bars[bar+1].Start) {
			bar++
		}
		chart.Bars[bar].Lower += hour.Lower
		chart.Bars[bar].Upper += hour.Upper
	}
	return chart
}
