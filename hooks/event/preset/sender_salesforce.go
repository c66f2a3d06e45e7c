package preset

import (
	"net/http"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

const salesforceAck = `<?xml version="1.0" encoding="UTF-8"?>` +
	`<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"><soapenv:Body>` +
	`<notificationsResponse xmlns="http://soap.sforce.com/2005/09/outbound"><Ack>true</Ack></notificationsResponse>` +
	`</soapenv:Body></soapenv:Envelope>`

func init() {
	const (
		name  = "{Name|Subject|Email|Id}"
		state = "[: {StageName|Status}]"
	)
	register(Preset{
		Name: "salesforce", Title: "Salesforce", SecretLabel: "Token",
		Group: Work, About: "Outbound messages",
		Setup: []string{
			"Make up a long token of letters and digits, and save it here.",
			"In Setup, open Outbound Messages and create one. As its endpoint, enter this URL with ?token= and your token at its end.",
			"Choose the fields to send, with the record's name among them, and leave Send Session ID off: it lets whoever has it use your Salesforce API.",
			"Add the outbound message as an action to a record-triggered flow, and activate the flow.",
		},
		Redelivery: "Salesforce retries for 24 hours; under Setup, the Outbound Messages queue can retry at once. After that, report on the records that were modified meanwhile.",

		check: token{},
		batch: "Envelope.Body.notifications.Notification",
		// A sandbox is another organization, whose ids may repeat those of the one that it copies.
		id:        []field{inEnvelope("Envelope.Body.notifications.OrganizationId"), inBody("Id")},
		eventType: []field{inBody("sObject.type")},
		time:      inBody("sObject.LastModifiedDate|sObject.SystemModstamp"),
		// The type has a namespace's prefix, as in sf:Contact.
		refine:     func(_ item, event *inbound.Event) { event.Type = event.Type[strings.IndexByte(event.Type, ':')+1:] },
		answer:     newReply(http.StatusOK, "text/xml; charset=utf-8", salesforceAck),
		secretKeys: []string{"SessionId"},

		// A message does not say whether its record is new or changed, so the lines do not either.
		Wording: wording.New(wording.Table{
			Subjects: "sObject",
			Lines: map[string]string{
				"Case":  "Case {CaseNumber|Id}[ ({Status})][: {Subject}]",
				"Order": "Order {OrderNumber|Id}" + state,
				"Lead":  "Lead {Name|LastName|Email|Id}[ of {Company}]" + state,
				"*":     "{@type} " + name + state,
			},
			KeyFacts: [][2]string{
				{"Name", "Name|LastName"}, {"Subject", "Subject"}, {"Status", "StageName|Status"}, {"Amount", "Amount|TotalAmount"},
				{"Currency", "CurrencyIsoCode"}, {"Email", "Email"}, {"Company", "Company"}, {"ID", "Id"},
			},
			References: [][2]string{
				{"record", "Id"}, {"order number", "OrderNumber"},
				{"contact", "ContactId"}, {"account", "AccountId"}, {"email", "Email"},
			},
		}),
	})
}
