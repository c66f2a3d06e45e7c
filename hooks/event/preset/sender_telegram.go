package preset

import (
	"errors"
	"regexp"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

var telegramSecret = regexp.MustCompile(`^[A-Za-z0-9_-]{1,256}$`)

func init() {
	const (
		from = "[ from {from.username|from.first_name}]"
		in   = "[ in {chat.title}]"
		text = "[: {text|caption}]"
	)
	register(Preset{
		Name: "telegram", Title: "Telegram", SecretLabel: "Secret token",
		Group: Messaging, About: "A bot's messages",
		Setup: []string{
			"Make up a long secret token of letters, digits, _ and -, and save it here. It is not the bot's token.",
			"Call your bot's setWebhook method with this URL as url and the secret token as secret_token. Telegram needs HTTPS on port 443, 80, 88 or 8443.",
			"Send the bot a message. If none arrives, getWebhookInfo gives the last error.",
		},
		Redelivery: "Telegram keeps updates for 24 hours and retries by itself. Later ones cannot be sent again.",

		check: token{in: inHeader("X-Telegram-Bot-Api-Secret-Token")},
		checkSecret: func(secret string) error {
			if !telegramSecret.MatchString(secret) {
				return errors.New("a secret token has up to 256 letters, digits, _ and -; make one up, and do not use the bot's token")
			}
			return nil
		},
		id: []field{inBody("update_id")},
		// After a week without updates the numbering starts again at random, and may reuse an id.
		dedupe: "144h",
		refine: refineTelegram,
		// Telegram would run a JSON answer that names a method as a call by the bot.
		answer: textReply(""),
		questions: []*Question{{Name: "messages and clicks", types: []string{"message", "callback_query", "inline_query"},
			Wait: 13 * time.Second, Fresh: Forever, Optional: true}},

		Wording: wording.New(wording.Table{
			Subjects: "message|edited_message|channel_post|edited_channel_post|business_message|callback_query|inline_query|pre_checkout_query|" +
				"my_chat_member|chat_member|chat_join_request|message_reaction|poll|poll_answer",
			Money:   wording.ISOMinor,
			LineKey: telegramLineKey,
			Lines: map[string]string{
				"message":                    "Message" + from + in + text,
				"message.successful_payment": "Payment[ of {successful_payment.total_amount:money}] received" + from,
				"message.refunded_payment":   "Payment[ of {refunded_payment.total_amount:money}] refunded",
				"message.new_chat_members":   "Member {new_chat_members.0.username|new_chat_members.0.first_name} joined[ {chat.title}]",
				"message.left_chat_member":   "Member {left_chat_member.username|left_chat_member.first_name} left[ {chat.title}]",
				"message.voice":              "Voice message" + from + in,
				"message.*":                  "{@verb}" + from + in + "[: {caption|document.file_name|sticker.emoji}]",
				"business_message":           "Business message" + from + text,
				"edited_message":             "Edited message" + from + in + text,
				"channel_post":               "Post" + in + text,
				"edited_channel_post":        "Edited post" + in + text,
				"callback_query":             "Button pressed[ by {from.username|from.first_name}][: {data}]",
				"inline_query":               "Inline query" + from + "[: {query}]",
				"pre_checkout_query":         "Checkout[ of {total_amount:money}] waits for the bot's approval",
				"my_chat_member":             "The bot's status[ in {chat.title|chat.username}] is now {new_chat_member.status}",
				"chat_member":                "Status of {new_chat_member.user.username|new_chat_member.user.first_name}" + in + " is now {new_chat_member.status}",
				"chat_join_request":          "Request" + from + " to join {chat.title}",
				"message_reaction": "Reaction[ by {user.username|user.first_name}] changed" +
					in + "[: {new_reaction.0.emoji}]",
				"poll":        "Poll updated: {question}",
				"poll_answer": "Poll answered[ by {user.username|user.first_name}]",
			},
			KeyFacts: [][2]string{
				{"From", "from.username|from.first_name"},
				{"Chat", "chat.title|chat.username|chat.id"}, {"Text", "text|caption|data|query"},
				{"Total", "successful_payment.total_amount|refunded_payment.total_amount|total_amount"}, {"Sent", "date"},
			},
			References: [][2]string{
				{"maybe order", "successful_payment.invoice_payload|refunded_payment.invoice_payload|invoice_payload"}, {"user", "from.id|user.id"}, {"chat", "chat.id|message.chat.id"},
			},
			IsNoise: func(key string) bool {
				return key == "entities" || key == "file_id" || key == "file_unique_id" || key == "thumbnail"
			},
			Problems: []string{"message.refunded_payment"},
		}),
	})
}

// refineTelegram takes the type from the name of the update's one object.
func refineTelegram(it item, event *inbound.Event) {
	for _, m := range it.body.Members {
		if m.Raw[0] == '{' {
			event.Type = m.Key
			event.HappenedAt = payload.Index(it.body.Get(m.Key)).Time("edit_date|date")
			return
		}
	}
}

func telegramLineKey(eventType string, message payload.Object) string {
	if eventType != "message" {
		return eventType
	}
	for _, m := range message.Members {
		switch m.Key {
		case "successful_payment", "refunded_payment", "new_chat_members", "left_chat_member",
			"photo", "video", "voice", "audio", "document", "sticker", "location", "contact", "poll":
			return "message." + m.Key
		}
	}
	return eventType
}
