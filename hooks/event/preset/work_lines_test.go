package preset_test

import (
	"fmt"
	"strings"
	"testing"

	"onceover/hooks/event/preset"
)

func TestWorkLinesGiveTheOutcome(t *testing.T) {
	const fine, problem = false, true
	for _, c := range []struct {
		preset, header, body, want string
		problem                    bool
	}{
		{"linear", "", `{"type":"Issue","action":"update","data":{"identifier":"WEB-7","assignee":{"name":"dev"}},"updatedFrom":{"assigneeId":null}}`, "Issue WEB-7 assigned to dev", fine},
		{"linear", "", `{"type":"Issue","action":"update","data":{"identifier":"WEB-7"},"updatedFrom":{"assigneeId":"u"}}`, "Issue WEB-7 updated", fine},
		{"linear", "", `{"type":"Comment","action":"create","data":{"body":"Fixed","issue":{"identifier":"WEB-7"}}}`, "Comment on WEB-7: Fixed", fine},
		{"linear", "", `{"type":"Project","action":"remove","data":{"name":"Relaunch"}}`, "Project removed: Relaunch", fine},
		{"linear", "", `{"type":"IssueSLA","action":"breached","issueData":{"identifier":"WEB-7"}}`, "Issue WEB-7 breached its SLA", problem},
		{"jira", "", `{"webhookEvent":"jira:issue_updated","issue":{"key":"A-1"},"changelog":{"items":[{"field":"assignee","toString":"dev"}]}}`, "Issue A-1 assigned to dev", fine},
		{"jira", "", `{"webhookEvent":"comment_created","issue":{"key":"A-1"},"comment":{"body":"Fixed"}}`, "Comment on A-1: Fixed", fine},
		{"jira", "", `{"webhookEvent":"jira:version_released","version":{"name":"2.0"}}`, "Version 2.0 released", fine},
		{"sentry", "Sentry-Hook-Resource: issue", `{"action":"unresolved","data":{"issue":{"shortId":"A-1"}}}`, "Issue A-1 is open again", problem},
		{"sentry", "Sentry-Hook-Resource: metric_alert", `{"action":"critical","data":{"metric_alert":{"title":"Errors"}}}`, "Alert Errors is critical", problem},
		{"sentry", "Sentry-Hook-Resource: metric_alert", `{"action":"resolved","data":{"metric_alert":{"title":"Errors"}}}`, "Alert Errors resolved", fine},
		{"pagerduty", "", `{"event":{"event_type":"incident.escalated","data":{"number":7,"assignees":[{"summary":"lead"}]}}}`, "Incident #7 escalated to lead", problem},
		{"pagerduty", "", `{"event":{"event_type":"incident.annotated","data":{"incident":{"summary":"Outage"},"content":"Restarted"}}}`, "Note on incident Outage: Restarted", fine},
		{"alertmanager", "", `{"status":"firing","alerts":[{"status":"resolved","labels":{"alertname":"Down"}}]}`, "Alert Down resolved", fine},
		{"grafana", "", `{"alerts":[{"status":"firing","labels":{"alertname":"Down"}}]}`, "Alert Down is firing", problem},
		{"vercel", "", `{"type":"deployment.error","payload":{"deployment":{"name":"shop"}}}`, "Deployment of shop failed", problem},
		{"vercel", "", `{"type":"deployment.canceled","payload":{"deployment":{"name":"shop"}}}`, "Deployment of shop canceled", fine},
		{"netlify", "", `{"name":"shop","state":"error"}`, "Deploy of shop failed", problem},
		{"gitea", "X-Gitea-Event: pull_request", `{"action":"closed","pull_request":{"number":7,"merged":true}}`, "Pull request #7 merged", fine},
		{"gitea", "X-Gitea-Event: pull_request", `{"action":"closed","pull_request":{"number":7,"merged":false}}`, "Pull request #7 closed", fine},
		{"gitea", "X-Gitea-Event: issue_comment", `{"action":"created","is_pull":true,"issue":{"number":7}}`, "Comment created on pull request #7", fine},
		{"gitea", "X-Gitea-Event: push", `{"ref":"refs/heads/old","after":"0000000"}`, "Branch or tag old deleted", fine},
		{"gitea", "X-Gitea-Event: workflow_job", `{"action":"completed","workflow_job":{"name":"lint","conclusion":"failure"}}`, "Job lint failed", problem},
		{"gitea", "X-Gitea-Event: status", `{"context":"lint","state":"success"}`, "Check lint succeeded", fine},
		{"typeform", "", `{"event_type":"form_response_partial","form_response":{"definition":{"title":"Survey"}}}`, "Partial response to Survey", fine},
		{"calendly", "", `{"event":"invitee.canceled","payload":{"rescheduled":true,"name":"buyer"}}`, "Meeting with buyer moved to another time", fine},
		{"docusign", "", `{"event":"recipient-delivered","data":{"envelopeId":"e1","recipientId":"2"}}`, "Recipient 2 opened the envelope: e1", fine},
		{"docusign", "", `{"event":"envelope-declined","data":{"envelopeId":"e1"}}`, "Envelope declined: e1", problem},
		{"intercom", "", `{"topic":"conversation.admin.replied","data":{"item":{"id":"7","conversation_parts":{"conversation_parts":[{"body":"<p>Out today</p>"}]}}}}`, "Teammate's reply in conversation 7: Out today", fine},
		{"intercom", "", `{"topic":"conversation.admin.closed","data":{"item":{"id":"7"}}}`, "Conversation 7 closed", fine},
		{"zendesk", "", `{"type":"zen:event-type:ticket.status_changed","detail":{"id":"7"},"event":{"current":"SOLVED","previous":"OPEN"}}`, "Ticket #7 is now solved", fine},
		{"trello", "", `{"action":{"type":"updateCard","data":{"card":{"name":"Lids","closed":true},"old":{"closed":false}}}}`, "Card archived: Lids", fine},
		{"trello", "", `{"action":{"type":"updateCard","data":{"card":{"name":"Lids","closed":false},"old":{"closed":true}}}}`, "Card restored: Lids", fine},
		{"pipedrive", "", `{"meta":{"action":"change","entity":"deal"},"data":{"status":"lost","lost_reason":"Price"},"previous":{"status":"open"}}`, "Deal lost (Price)", fine},
		{"pipedrive", "", `{"meta":{"action":"change","entity":"deal"},"data":{"status":"won","title":"Lids"},"previous":{"title":"Lid"}}`, "Deal updated: Lids", fine},
		{"pipedrive", "", `{"meta":{"action":"updated","object":"deal"},"current":{"status":"won","stage_id":2},"previous":{"status":"won","stage_id":1}}`, "Deal moved to another stage", fine},
		{"pipedrive", "", `{"meta":{"action":"delete","entity":"deal"},"data":null,"previous":{"value":500,"currency":"JPY"}}`, "Deal of ¥500 deleted", fine},
		{"monday", "", `{"event":{"type":"update_name","value":{"name":"Lids"},"previousValue":{"name":"Lid"}}}`, "Item Lid renamed to Lids", fine},
		{"telegram", "", `{"update_id":1,"message":{"photo":[{}],"caption":"Dented"}}`, "Photo: Dented", fine},
		{"telegram", "", `{"update_id":1,"message":{"refunded_payment":{"currency":"XTR","total_amount":250}}}`, "Payment of 250 Stars refunded", problem},
		{"telegram", "", `{"update_id":1,"pre_checkout_query":{"currency":"JPY","total_amount":500}}`, "Checkout of ¥500 waits for the bot's approval", fine},
		{"telegram", "", `{"my_chat_member":{"new_chat_member":{"status":"kicked"}},"update_id":1}`, "The bot's status is now kicked", fine},
		{"discord", "", `{"type":1,"event":{"type":"ENTITLEMENT_DELETE","data":{"sku_id":"5","user_id":"6"}}}`, "Entitlement to 5 deleted for 6", fine},
		{"twitch", "", `{"subscription":{"type":"channel.ban"},"event":{"user_name":"viewer7","ends_at":"2026-03-01T12:10:00Z"}}`, "Viewer viewer7 timed out", fine},
		{"twitch", "Twitch-Eventsub-Message-Type: revocation", `{"subscription":{"type":"stream.online"}}`, "Twitch ended the subscription to stream.online", problem},
	} {
		s := workSource(t, c.preset)
		event := s.sendOwn(t, c.body, strings.FieldsFunc(c.header, func(r rune) bool { return r == '|' })...).Events[0]
		equal(t, c.body, event.Summary, c.want)
		equal(t, c.want+": is a problem", s.IsProblem(event.Type, read(t, string(event.Body))), c.problem)
	}
}

func TestWorkEventsNameWhatTheyAreAbout(t *testing.T) {
	for name, want := range map[string]string{
		"linear": "issue WEB-1001", "jira": "issue SHOP-1001", "sentry": "issue 1001", "pagerduty": "incident 1001",
		"alertmanager": "alert c4a1f09e271001", "grafana": "alert 5d80b7c3e11001", "vercel": "deployment dpl_1001", "netlify": "build 65f11001",
		"gitea": "commit 9f2c41d7", "typeform": "order 1234", "calendly": "meeting https://api.calendly.com/scheduled_events/e1",
		"docusign": "envelope 3e7f5a20-0000-4000-8000-0000001001", "intercom": "conversation 1001", "zendesk": "ticket 1001",
		"trello": "card 66a0c4", "monday": "item 5500000002", "telegram": "user 5550001",
		"discord": "user 9000000000001001", "twitch": "viewer 5550001", "salesforce": "record 006000000000007AAA",
	} {
		s := workSource(t, name)
		r, _ := s.Example(preset.Example{Number: 1001, Now: now})
		event := s.event(t, s.signOwn(t, r))
		references := s.references(event.Type, read(t, string(event.Body)))
		equal(t, name, fmt.Sprint(references[:min(len(references), 1)]), "["+want+"]")
	}
}

func TestPipedrivesSmallNumbersAreNoReferences(t *testing.T) {
	person := read(t, `{"data":{"id":7,"org_id":2,"emails":[{"value":"buyer@example.com"}]}}`)
	equal(t, "references", fmt.Sprint(workSource(t, "pipedrive").references("create.person", person)), "[email buyer@example.com]")
}
