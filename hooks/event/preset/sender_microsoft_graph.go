package preset

import (
	"slices"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	challenge := inQuery("validationToken")
	register(Preset{
		Name: "microsoft-graph", Title: "Microsoft Graph", SecretLabel: "Client state",
		Group: Work, About: "Mail, files and chats", Aliases: []string{
			"Outlook", "Teams", "OneDrive", "SharePoint", "Microsoft 365",
		},
		Setup: []string{
			"Make up a secret of at most 128 characters, and save it here first.",
			"Create a subscription with Graph's API: POST /subscriptions, with this URL as notificationUrl and lifecycleNotificationUrl, and the secret as clientState.",
			"Renew the subscription before it expires. Onceover does not.",
		},
		Redelivery: "Graph retries for 4 hours. After that, run a delta query for the missed changes, and check that the subscription still exists.",

		unconfirmed: []string{"That a notification with an `id` or an etag is the same on a retry. One with neither is never a duplicate."},
		handshakes:  []handshake{{when: challenge.exists(), unsigned: true, echo: challenge}},
		check:       token{in: inBody("clientState"), each: "value"},
		batch:       "value",
		idNote:      "A hash of the item; without `id` or an etag, every request is new",
		eventType:   []field{inBody("changeType|lifecycleEvent")},
		// The first changes when the secret does, and must not be guessable from an id. The second changes on renewal.
		retryFields: []string{"clientState", "subscriptionExpirationDateTime"},
		secretKeys:  []string{"clientState"},
		// Every change in a drive is announced in the same words.
		alwaysNew: func(events []inbound.Event) bool {
			return slices.ContainsFunc(events, func(e inbound.Event) bool {
				return gjson.GetBytes(e.Body, "id").Str == "" && gjson.GetBytes(e.Body, `resourceData.\@odata\.etag`).Str == ""
			})
		},

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"reauthorizationRequired": "Subscription {subscriptionId} must be authorised again",
				"subscriptionRemoved":     "Subscription {subscriptionId} was removed",
				"missed":                  "Some changes of subscription {subscriptionId} were not sent",
				"*":                       "Item {@verb}: {resource}",
			},
			KeyFacts: [][2]string{
				{"Change", "changeType|lifecycleEvent"}, {"Resource", "resource"},
				{"ID", "resourceData.id"}, {"Subscription expires", "subscriptionExpirationDateTime"},
			},
			References: [][2]string{{"item", "resourceData.id"}, {"subscription", "subscriptionId"}},
			Problems:   []string{"reauthorizationRequired", "subscriptionRemoved", "missed"},
		}),
	})
}
