package wording

import (
	"onceover/hooks/event/payload"
)

// Slack words that sender's events.
func Slack() Wording {
	const who = "[ by {user|user.username|user.name}][ in {channel|channel.name|item.channel}]"
	return Wording{
		subjects: "event",
		lineKey: func(eventType string, event payload.Object) string {
			if subtype := event.Text("subtype"); subtype == "message_changed" || subtype == "message_deleted" {
				return subtype
			}
			return eventType
		},
		lines: map[string]string{
			"message_changed":       "Message edited[ by {message.user}][ in {channel}][: {message.text}]",
			"message_deleted":       "Message deleted[ in {channel}]",
			"message":               "Message" + who + "[: {text|message.text}]",
			"app_mention":           "App mentioned" + who + "[: {text}]",
			"reaction_added":        "Reaction :{reaction}: added" + who,
			"reaction_removed":      "Reaction :{reaction}: removed" + who,
			"member_joined_channel": "Member {user} joined channel {channel}",
			"member_left_channel":   "Member {user} left channel {channel}",
			"channel_created":       "Channel #{channel.name} created",
			"team_join":             "New member {user.real_name|user.name} joined the workspace",
			"app_rate_limited":      "Slack is holding back events because there are too many",
			"slash_command":         "Command {command} used[ by {user_name}][ in #{channel_name}][: {text}]",
			"block_actions":         "Button or menu {actions.0.text.text|actions.0.action_id} used" + who,
		},
		problems: []string{"app_rate_limited"},
		keyFacts: []labelled{
			{"Command", "command"}, {"Text", "text|message.text"}, {"User", "user_name|user|user.name"},
			{"Channel", "channel_name|channel|channel.name|item.channel"}, {"Reaction", "reaction"},
		},
		references: declare([]labelled{{"thread", "thread_ts|item.ts|ts"}, {"user", "user|user.id|user_id"},
			{"channel", "channel|channel.id|channel_id|item.channel"}}),
	}
}

// Twilio words that sender's events.
func Twilio() Wording {
	const call = "Call[ from {From}][ to {To}]"
	return Wording{
		subjects: "data", // in Event Streams
		lines: map[string]string{
			"message.received":               "Message received[ from {From}][: {Body}]",
			"message.undelivered":            "Message[ to {To}] not delivered[ (error {ErrorCode})]",
			"message.*":                      "Message[ to {To}] {@verb}[ (error {ErrorCode})]",
			"call.no-answer":                 call + " not answered",
			"call.*":                         call + " {@verb}[ after {CallDuration:n second}][, pressed {Digits}]",
			"transcription.*":                "Call transcription {@verb}[: {TranscriptionText}]",
			"com.twilio.messaging.message.*": "Message[ to {to}] {@verb}[ (error {errorCode})]",
			"recording.*":                    "Call recording {@verb}[: {RecordingDuration:n second}]",
		},
		problems: []string{"*.failed", "*.undelivered"},
		keyFacts: []labelled{
			{"From", "From|from"}, {"To", "To|to"}, {"Text", "Body|body|TranscriptionText"},
			{"Status", "MessageStatus|messageStatus|SmsStatus|TranscriptionStatus|RecordingStatus|CallStatus"},
			{"Error code", "ErrorCode"}, {"Seconds", "CallDuration|RecordingDuration"},
		},
		references: declare([]labelled{{"message", "MessageSid|SmsSid|messageSid"},
			{"call", "CallSid"}, {"phone", "From"}, {"phone", "To"}}),
	}
}

// SendGrid words that sender's events.
func SendGrid() Wording {
	return Wording{
		lines: map[string]string{
			"processed":         "Email to {email} accepted for sending",
			"delivered":         "Email delivered to {email}",
			"deferred":          "Email to {email} delayed[: {response}]",
			"bounce":            "Email to {email} bounced[: {reason}]",
			"dropped":           "Email to {email} not sent[: {reason}]",
			"open":              "Email opened by {email}",
			"click":             "Link in an email clicked by {email}",
			"spamreport":        "Email reported as spam by {email}",
			"unsubscribe":       "Recipient {email} unsubscribed",
			"group_unsubscribe": "Recipient {email} unsubscribed from a group",
			"group_resubscribe": "Recipient {email} subscribed to a group again",
		},
		problems: []string{"bounce", "dropped", "spamreport"},
		keyFacts: []labelled{{"Recipient", "email"}, {"Event", "event"}, {"Order", orderPaths},
			{"Reason", "reason|response"}, {"Link", "url"}, {"Time", "timestamp"}},
		references: declare([]labelled{{"order", orderPaths}, {"message", "sg_message_id"}, {"email", "email"}}),
	}
}

// HubSpot words that sender's events.
func HubSpot() Wording {
	lines := map[string]string{}
	for _, noun := range [...]string{"contact", "company", "deal", "ticket",
		"product", "line_item", "conversation", "object"} {
		record := words(noun) + " {objectId}"
		lines[noun+".propertyChange"] = record + " changed[: {propertyName:words}]"
		lines[noun+".privacyDeletion"] = record + " erased for privacy"
		lines[noun+".newMessage"] = "New message in " + record
		lines[noun+".*"] = record + " {@verb}"
	}
	return Wording{
		lines: lines,
		keyFacts: []labelled{
			{"Record", "objectId"}, {"Property", "propertyName"}, {"New value", "propertyValue"},
			{"Changed through", "changeSource"}, {"Time", "occurredAt"},
		},
		references: declare([]labelled{{"", "objectId"}}),
	}
}

// Meta words that sender's events.
func Meta() Wording {
	// The subjects lead into a lone update's envelope; an item of a batch is its own subject.
	const change = "entry.0.changes.0"
	return Wording{
		subjects: change + ".value.messages.0|" + change + ".value.statuses.0|" + change + ".value|entry.0.messaging.0|value",
		lines: map[string]string{
			"messages":          "WhatsApp[ {type:words}] message from {from}[: {text.body|image.caption|button.text|reaction.emoji}]",
			"messages.*":        "WhatsApp message[ to {recipient_id}] {@verb}[ by {recipient_participant_id|participant_recipient_id}][: {errors.0.title}]",
			"entry":             "Account {id} changed[: {changed_fields.0:words}]",
			"messaging.deleted": "Message[ from {sender.id}] deleted",
			"messaging":         "Message from {sender.id}: {message.text|postback.title}",
		},
		problems: []string{"messages.failed"},
		keyFacts: []labelled{
			{"From", "from|sender.id"}, {"To", "recipient_id|recipient.id"},
			{"Text", "text.body|message.text"}, {"Status", "status"},
			{"Error", "errors.0.title"}, {"Time", "timestamp"},
		},
		references: declare([]labelled{{"message", "id|message.mid"}, {"message", "context.id"},
			{"contact", "from|recipient_id|sender.id"}}),
	}
}
