package preset

import (
	"errors"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		channel = "{event.broadcaster_user_name}"
		on      = "[ on " + channel + "]"
		from    = "[ from {event.user_name}]"
	)
	id := inHeader("Twitch-Eventsub-Message-Id")
	sent := inHeader("Twitch-Eventsub-Message-Timestamp")
	kind := inHeader("Twitch-Eventsub-Message-Type")
	register(Preset{
		Name: "twitch", Title: "Twitch", SecretLabel: "Secret",
		Group: Messaging, About: "Streams and viewers", Aliases: []string{"EventSub"},
		Setup: []string{
			"Make up a secret of 10 to 100 characters, and save it here first.",
			"With an app access token, POST to https://api.twitch.tv/helix/eventsub/subscriptions for each type that you want.",
			"As its transport, give the method webhook, this URL as callback, and the secret. Twitch needs HTTPS on port 443, and checks the URL at once.",
		},
		Redelivery: "Twitch retries briefly, and revokes a subscription that keeps failing. List your subscriptions and create again those that are not enabled. Missed events cannot be sent again.",

		unconfirmed: []string{"That a retry keeps its message id, and comes within the 10 minutes that a signature may be old."},
		handshakes:  []handshake{{when: kind.is("webhook_callback_verification"), echo: inBody("challenge")}},
		check: signature{
			in: inHeader("Twitch-Eventsub-Message-Signature"), prefix: "sha256=", text: "{id}{time}{body}",
			id: id, time: sent, timeFormat: inRFC3339, tolerance: 10 * time.Minute,
		},
		checkSecret: func(secret string) error {
			if len(secret) < 10 || len(secret) > 100 {
				return errors.New("the secret must have 10 to 100 characters, or Twitch will not take it")
			}
			return checkOneLine(secret)
		},
		id:          []field{id},
		eventType:   []field{inBody("subscription.type")},
		time:        inBody("event.followed_at|event.redeemed_at|event.banned_at").or(sent),
		attempt:     inHeader("Twitch-Eventsub-Message-Retry"),
		retryFields: []string{"subscription"},
		// A revocation names the type that it ends, and must not pass for an event of it.
		refine: func(it item, event *inbound.Event) {
			if kind.text(it) == "revocation" {
				event.Type = "revocation"
			}
		},

		Wording: wording.New(wording.Table{
			LineKey: func(eventType string, body payload.Object) string {
				if eventType == "channel.ban" && body.Text("event.ends_at") != "" {
					return "channel.timeout"
				}
				return eventType
			},
			Lines: map[string]string{
				"revocation":                   "Twitch ended the subscription to {subscription.type}[: {subscription.status:words}]",
				"stream.online":                "Channel " + channel + " went live",
				"stream.offline":               "Channel " + channel + " went offline",
				"channel.update":               "Channel " + channel + " updated[: {event.title}]",
				"channel.follow":               "New follower {event.user_name}" + on,
				"channel.subscribe":            "New subscriber {event.user_name}" + on,
				"channel.subscription.end":     "Subscription of {event.user_name} ended" + on,
				"channel.subscription.gift":    "{event.total:n subscription} given[ by {event.user_name}]" + on,
				"channel.subscription.message": "Resubscription" + from + on + "[ ({event.cumulative_months:n month})][: {event.message.text}]",
				"channel.cheer":                "Cheer of {event.bits:n bit}" + from + on + "[: {event.message}]",
				"channel.raid":                 "Raid from {event.from_broadcaster_user_name} to {event.to_broadcaster_user_name}[ with {event.viewers:n viewer}]",
				"channel.ban":                  "Viewer {event.user_name} banned" + on + "[: {event.reason}]",
				"channel.timeout":              "Viewer {event.user_name} timed out" + on + "[: {event.reason}]",
				"channel.unban":                "Viewer {event.user_name} unbanned" + on,
				"channel.chat.message":         "Chat message from {event.chatter_user_name}" + on + "[: {event.message.text}]",
				"channel.channel_points_custom_reward_redemption.add": "Reward {event.reward.title} redeemed" +
					"[ by {event.user_name}]" + on,
				"*": "{@type} on " + channel + "[: {event.title}]",
			},
			KeyFacts: [][2]string{
				{"Channel", "event.broadcaster_user_name|event.to_broadcaster_user_name"},
				{"Viewer", "event.user_name|event.chatter_user_name"},
				{"Title", "event.title|event.reward.title"}, {"Message", "event.message.text|event.message|event.user_input"},
				{"Bits", "event.bits"}, {"Tier", "event.tier"},
				{"Subscription", "subscription.type"}, {"Status", "subscription.status"},
			},
			References: [][2]string{{"viewer", "event.user_id|event.chatter_user_id"}, {"channel", "event.broadcaster_user_id|event.to_broadcaster_user_id|subscription.condition.broadcaster_user_id"}},
			IsNoise:    func(key string) bool { return key == "transport" || key == "fragments" },
			Problems:   []string{"revocation"},
		}),
	})
}
