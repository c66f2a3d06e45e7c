package preset

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	register(withAlerts(Preset{
		Name: "alertmanager", Title: "Prometheus Alertmanager", SecretLabel: "Token",
		Group: Operations, About: "Alerts", Aliases: []string{"Mimir", "Thanos", "VictoriaMetrics"},
		Setup: []string{
			"Make up a long token and save it here.",
			"In alertmanager.yml, give a receiver an entry under webhook_configs with this URL, and put the token in its http_config.authorization.credentials.",
			"Leave send_resolved on and max_alerts at 0, route alerts to that receiver, and reload Alertmanager.",
		},
		Redelivery: "Alertmanager keeps trying while an alert fires, so those arrive by themselves. For alerts that ended meanwhile, query ALERTS in Prometheus.",

		check: token{},
	}))
}

// withAlerts declares Alertmanager's format, which Grafana shares. A request
// lists a whole group each time that any of it changes, so an event is one
// alert's start or end, and a reminder is a duplicate.
func withAlerts(p Preset) Preset {
	const (
		alert = "Alert {labels.alertname}"
		where = "[ on {labels.instance|labels.pod|labels.service|labels.job}]"
	)
	p.batch = "alerts"
	p.id = []field{inBody("fingerprint"), inBody("startsAt"), inBody("status")}
	p.idNote = "`fingerprint`, `startsAt` and `status`, and for a resolved alert `endsAt`"
	p.eventType = []field{inBody("status")}
	p.time = inBody("startsAt")
	// A reminder quotes the latest measurement, and its links cover the time until now.
	p.retryFields = []string{
		"annotations", "values", "valueString", "endsAt", "generatorURL", "dashboardURL", "panelURL", "imageURL",
	}
	p.refine = func(it item, event *inbound.Event) {
		if end := idText(it.body.Get("endsAt")); event.Type == "resolved" && end != "" && event.ID != "" {
			event.ID += "|" + joinID(end)
			event.HappenedAt = it.body.Time("endsAt")
		}
	}
	p.unconfirmed = append(p.unconfirmed, "That an alert which fires again always has a new `startsAt`. With its old one, it counts as a reminder; set `dedupe` to `1h` to keep reminders as events.")
	p.Wording = wording.New(wording.Table{
		Lines: map[string]string{
			"firing":   alert + " is firing" + where + "[ ({labels.severity})][: {annotations.summary|annotations.description|annotations.message}]",
			"resolved": alert + " resolved" + where,
		},
		KeyFacts: [][2]string{
			{"Alert", "labels.alertname"}, {"Status", "status"}, {"Severity", "labels.severity"},
			{"Where", "labels.instance|labels.pod|labels.service|labels.job"},
			{"Summary", "annotations.summary|annotations.description"}, {"Started", "startsAt"},
			{"Runbook", "annotations.runbook_url"}, {"Link", "generatorURL"},
		},
		References: [][2]string{{"alert", "fingerprint"}, {"instance", "labels.instance"}},
		Problems:   []string{"firing"},
	})
	return p
}
