package destinations

import (
	"context"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/destinations"
)

func (p *Pages) destinationChart(ctx context.Context, d forward.Destination, now time.Time) (views.Chart, error) {
	tries, err := p.Store.ForwardQuarters(ctx, d.Outbox, web.FirstChartDay(now))
	return web.ChartOf(views.Tries, tryBars(tries), now), err
}

// addSparks gives each destination its last 24 hours.
func (p *Pages) addSparks(ctx context.Context, rows []view.DestinationRow, now time.Time) error {
	for i, d := range rows {
		tries, err := p.Store.ForwardQuarters(ctx, d.Outbox, web.FirstChartHour(now))
		if err != nil {
			return err
		}
		rows[i].Spark = web.HourlyChart(views.Tries, tryBars(tries), now)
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
