package preset_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// workSource has a secret of the form that its sender gives.
func workSource(t *testing.T, name string) source {
	t.Helper()
	return exampleSource(t, newSource(t, name).Preset)
}

func (s source) sendOwn(t *testing.T, body string, headers ...string) preset.Result {
	t.Helper()
	return s.accept(t, s.signOwn(t, request(body, headers...)))
}

func replyText(reply *preset.Reply) string {
	if reply == nil {
		return "the usual answer"
	}
	mediaType, _, _ := strings.Cut(reply.Header.Get("Content-Type"), ";")
	return strings.TrimSpace(fmt.Sprintf("%d %s %s", reply.Status, mediaType, reply.Body))
}

func TestWorkSendersGetTheAnswersThatTheyNeed(t *testing.T) {
	for _, c := range []struct {
		preset, header, body string
		events               int
		want                 string
	}{
		{"twitch", "Twitch-Eventsub-Message-Type: webhook_callback_verification", `{"challenge":"c-1"}`, 0, "200 text/plain c-1"},
		{"twitch", "Twitch-Eventsub-Message-Type: notification", `{"challenge":"c-1"}`, 1, "the usual answer"},
		{"discord", "", `{"version":1,"type":0}`, 0, "204 application/json"},
		{"discord", "", `{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}`, 1, "204 application/json"},
		{"discord", "", `{"id":"1","type":1}`, 0, `200 application/json {"type":1}`},
		{"discord", "", `{"id":"1","type":2}`, 1, `200 application/json {"type":5}`},
		{"discord", "", `{"id":"1","type":3}`, 1, `200 application/json {"type":6}`},
		{"telegram", "", `{"update_id":1,"message":{}}`, 1, "200 text/plain"},
	} {
		s, r := workSource(t, c.preset), request(c.body)
		if c.header != "" {
			r = request(c.body, c.header)
		}
		result := s.accept(t, s.signOwn(t, r))
		equal(t, c.body+": events", len(result.Events), c.events)
		equal(t, c.body+": answer", replyText(result.Reply), c.want)
		if _, refusal := s.Receive(workSource(t, c.preset).signOwn(t, r), s.settings); refusal == nil || refusal.Status != http.StatusUnauthorized {
			t.Errorf("%s under another secret: got %+v, want a 401", c.body, refusal)
		}
	}
}

func TestWorkSendersUnsignedChecksStoreNothing(t *testing.T) {
	head := request("")
	head.Method = http.MethodHead
	for _, c := range []struct {
		preset  string
		request preset.Request
		want    string
	}{
		{"trello", head, "200 text/plain"},
		{"intercom", head, "200 text/plain"},
		{"monday", request(`{"challenge":"c-1"}`), `200 application/json {"challenge":"c-1"}`},
	} {
		result := workSource(t, c.preset).accept(t, c.request)
		equal(t, c.preset+": events", len(result.Events), 0)
		equal(t, c.preset+": answer", replyText(result.Reply), c.want)
	}
}

func TestWorkEventsThatLookAlikeStayApart(t *testing.T) {
	// Each pair differs only in the value at %s, in its body or a header.
	for _, c := range []struct{ why, preset, headers, body, first, second string }{
		{"an issue resolved twice", "sentry", "Sentry-Hook-Resource: issue|Request-ID: %s", `{"action":"resolved","data":{"issue":{"id":"7"}}}`, "r1", "r2"},
		{"two rules for one error", "sentry", "Sentry-Hook-Resource: event_alert", `{"action":"triggered","data":{"triggered_rule":"%s","event":{"event_id":"e"}}}`, "a", "b"},
		{"an alert's start and end", "alertmanager", "", `{"alerts":[{"fingerprint":"f","startsAt":"t","status":"%s"}]}`, "firing", "resolved"},
		{"an alert that fires again", "grafana", "", `{"alerts":[{"fingerprint":"f","startsAt":"%s","status":"firing"}]}`, "t1", "t2"},
		{"an alert that ends again", "alertmanager", "", `{"alerts":[{"fingerprint":"f","startsAt":"t","endsAt":"%s","status":"resolved"}]}`, "t1", "t2"},
		{"a deploy locked and unlocked", "netlify", "X-Netlify-Event: %s", `{"id":"d","state":"ready"}`, "deploy_locked", "deploy_unlocked"},
		{"a deploy locked twice", "netlify", "X-Netlify-Event: deploy_locked", `{"id":"d","state":"ready","updated_at":"%s"}`, "t1", "t2"},
		{"updates with no header", "jira", "", `{"timestamp":%s,"webhookEvent":"jira:issue_updated"}`, "1772366400001", "1772366400002"},
		{"a no-show marked twice", "calendly", "", `{"event":"invitee_no_show.created","created_at":"%s","payload":{"uri":"u"}}`, "t1", "t2"},
		{"an envelope sent twice", "docusign", "", `{"event":"envelope-resent","generatedDateTime":"%s","data":{"envelopeId":"e"}}`, "t1", "t2"},
		{"two templates", "docusign", "", `{"event":"template-created","generatedDateTime":"t","data":{"templateId":"%s"}}`, "a", "b"},
		{"one ticket's triggers", "zendesk", "X-Zendesk-Webhook-Invocation-Id: %s", `{"id":"7","type":"incident"}`, "1", "2"},
		{"one deal's changes", "pipedrive", "", `{"meta":{"id":7,"action":"updated","object":"deal"},"current":{"value":%s}}`, "1", "2"},
		{"two pings", "intercom", "", `{"id":null,"topic":"ping","created_at":%s}`, "1772366400", "1772366401"},
		{"an app added twice", "discord", "", `{"type":1,"event":{"type":"APPLICATION_AUTHORIZED","timestamp":"%s"}}`, "t1", "t2"},
	} {
		s := workSource(t, c.preset)
		id := func(value string) string {
			headers := strings.FieldsFunc(strings.ReplaceAll(c.headers, "%s", value), func(r rune) bool { return r == '|' })
			event := s.sendOwn(t, strings.ReplaceAll(c.body, "%s", value), headers...).Events[0]
			equal(t, c.why+": flag", event.Flag, "")
			return event.ID
		}
		first, retry, second := id(c.first), id(c.first), id(c.second)
		equal(t, c.why+": the retry merges", retry, first)
		equal(t, c.why+": the two merge", first == second, false)
	}
}

func TestAnAlertIsNotNewBecauseItsGroupChanged(t *testing.T) {
	const old, added = `{"status":"firing","fingerprint":"a","startsAt":"t1"}`, `{"status":"firing","fingerprint":"b","startsAt":"t2"}`
	s := workSource(t, "alertmanager")
	before, after := s.sendOwn(t, `{"alerts":[`+old+`]}`).Events, s.sendOwn(t, `{"alerts":[`+added+`,`+old+`]}`).Events
	equal(t, "the old alert", after[1].ID, before[0].ID)
	equal(t, "the new alert", after[0].ID, "b|t2|firing")
}

func TestTelegramForgetsAnIDBeforeItCanBeReused(t *testing.T) {
	window := workSource(t, "telegram").sendOwn(t, `{"update_id":1,"message":{}}`).Window
	if window <= 24*time.Hour || window >= 7*24*time.Hour {
		t.Errorf("the window is %s, want more than a day of retries and less than a week", window)
	}
}

func TestSalesforceIsSplitAndAcknowledged(t *testing.T) {
	notification := func(id, name string) string {
		return `<Notification><Id>` + id + `</Id><sObject xsi:type="sf:Account"><sf:Name>` + name + `</sf:Name></sObject></Notification>`
	}
	s := workSource(t, "salesforce")
	send := func(notifications string) preset.Result {
		return s.sendOwn(t, `<s:Envelope><s:Body><notifications><OrganizationId>org</OrganizationId>`+notifications+`</notifications></s:Body></s:Envelope>`, "Content-Type: text/xml")
	}
	both := send(notification("n1", "Kettle Works") + notification("n2", "Lid Supply"))
	equal(t, "events", len(both.Events), 2)
	equal(t, "line", both.Events[1].Summary, "Account Lid Supply")
	// A retry has the record as it is by then, and may have other company.
	equal(t, "the retry's id", send(notification("n2", "Lid Supply Ltd")).Events[0].ID, both.Events[1].ID)
	answer := replyText(both.Reply)
	equal(t, answer, strings.HasPrefix(answer, "200 text/xml") && strings.Contains(answer, `<notificationsResponse xmlns="http://soap.sforce.com/2005/09/outbound"><Ack>true</Ack>`), true)
}

func TestWorkSendersTestsAreMarked(t *testing.T) {
	for name, body := range map[string]string{
		"pagerduty": `{"event":{"id":"e","event_type":"pagey.ping"}}`,
		"intercom":  `{"id":null,"topic":"ping"}`,
		"grafana":   `{"alerts":[{"status":"firing","labels":{"alertname":"TestAlert"}}]}`,
	} {
		equal(t, name, workSource(t, name).sendOwn(t, body).Events[0].Test, true)
	}
}
