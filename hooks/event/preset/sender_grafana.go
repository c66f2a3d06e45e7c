package preset

import (
	"bytes"

	"onceover/hooks/event/payload"
)

const grafanaTimeHeader = "X-Grafana-Alerting-Timestamp"

func init() {
	// The second name was the default of Grafana's library at first.
	in := inHeader("X-Grafana-Alerting-Signature", "X-Grafana-Alert-Signature")
	register(withAlerts(Preset{
		Name: "grafana", Title: "Grafana", SecretLabel: "HMAC secret or token",
		Group: Operations, About: "Alerts",
		Setup: []string{
			"In Grafana, open Alerting, then Contact points, and add a Webhook contact point with this URL.",
			"Make up a long secret and save it here. Under the optional settings, enter it as the HMAC Signature's secret, leave Header empty, and set Timestamp header to " + grafanaTimeHeader + ".",
			"If your Grafana has no HMAC setting, enter the secret as the credentials of the Authorization header instead.",
			"Keep the default payload, press Test, and use the contact point in a rule or policy.",
		},
		Redelivery: "Grafana repeats an alert while it fires, so those arrive by themselves. For alerts that ended meanwhile, open Alerting, then History.",

		check: anyOf{
			either{
				when: grafanaSignsTime, then: signature{
					in: in, text: "{time}:{body}", time: inHeader(grafanaTimeHeader),
				}, otherwise: signature{in: in},
			},
			token{},
		},
		test: []condition{inBody("labels.alertname").is("TestAlert")},
	}))
}

// grafanaSignsTime also holds for a body that starts with a time. Moved there
// from its header, the time would fit the signature and escape the test of its age.
func grafanaSignsTime(r Request) bool {
	start, _, found := bytes.Cut(r.Body[:min(len(r.Body), 20)], []byte(":"))
	return r.Header.Get(grafanaTimeHeader) != "" || found && payload.IsDigits(string(start))
}
