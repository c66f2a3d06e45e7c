package preset

import (
	"cmp"
	"iter"
	"net/http"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "meta", Title: "Meta and WhatsApp", SecretLabel: "App secret",
		Group: Messaging, About: "Messages", Aliases: []string{"Facebook", "Instagram", "Messenger"},
		Asks: []Ask{{Option: "verify_token", Label: "Verify token", MadeUp: true, In: func(o *Options) *string {
			return &o.VerifyToken
		}}},
		Setup: []string{
			"In the app's dashboard, open App settings, then Basic, copy the app secret and paste it here.",
			"Make up a verify token and save it here too.",
			"In the product's webhook settings, enter this URL and the same verify token, then subscribe to the fields that you want.",
		},
		Redelivery: "Meta retries for at least 36 hours. Later events cannot be sent again.",

		unconfirmed: []string{
			"That a deleted message is sent with its `mid` and `is_deleted`, and the shape of `standby` entries. Each is stored as its own event.",
			"That a WhatsApp message can follow its `unsupported` placeholder under the same id. Both are kept.",
			"Whether retries last 36 hours or 7 days. The advice gives the shorter.",
		},
		handshakes: []handshake{{method: http.MethodGet, unsigned: true, answer: answerMetaChallenge}},
		check:      signature{in: inHeader("X-Hub-Signature-256"), prefix: "sha256="},
		copies:     []scheme{signature{in: inHeader("X-Hub-Signature"), prefix: "sha1=", algorithm: hmacSHA1}},
		read:       readMeta,
		idNote:     "The message's id, with a status and the group's member, or a placeholder's type; else a hash",

		Wording: wording.Meta(),
	})
}

func answerMetaChallenge(r Request, s Settings) (*Reply, *Refusal) {
	switch query := r.URL.Query(); {
	case query.Get("hub.mode") != "subscribe":
		return nil, refuse(http.StatusMethodNotAllowed, KindMethod, "this URL takes events by POST; GET is only for Meta's check of the verify token")
	case s.Options.VerifyToken == "":
		return nil, refuse(http.StatusUnauthorized, KindToken, "this source has no verify token; make one up and enter it both here and in Meta's dashboard")
	case !sameToken(query.Get("hub.verify_token"), s.Options.VerifyToken):
		return nil, refuse(http.StatusUnauthorized, KindToken, "the verify token is wrong; enter this source's verify token, not the app secret, in Meta's dashboard")
	default:
		return textReply(query.Get("hub.challenge")), nil
	}
}

// metaUpdate is one message, status or other change, with what its envelope says about it.
type metaUpdate struct {
	doc payload.Doc
	// list is "messages", "statuses", "messaging", "standby", "changes" or "entry".
	list string
	// account and time are the entry's.
	account, time string
}

func readMeta(p *Preset, r Request, _ Options) (Result, *Refusal) {
	doc, err := r.read()
	var updates []metaUpdate
	for update := range metaUpdates(doc) {
		updates = append(updates, update)
		if len(updates) > maxBatch {
			return Result{}, batchTooLarge()
		}
	}
	if len(updates) == 0 {
		return p.whole(r, doc, err, func(it item) inbound.Event {
			return inbound.Event{Type: it.body.Text("object|field")}
		}), nil
	}
	result := Result{Batch: len(updates) > 1}
	for _, u := range updates {
		result.Events = append(result.Events, p.event(r.itemOf(u.doc.JSON(), u.doc), u.identify))
	}
	// A lone update, the usual case, is stored with its envelope, which names the contact and the business number.
	if result.Batch {
		result.Envelope = envelopeOf(r, doc, result.Events)
	} else {
		result.Events[0].Body = r.Body
	}
	return result, nil
}

// metaUpdates leaves nothing out: a change or an entry with no list that we know is itself an update.
func metaUpdates(doc payload.Doc) iter.Seq[metaUpdate] {
	return func(yield func(metaUpdate) bool) {
		for entry := range doc.Items("entry") {
			// Bounded, since each update of the entry hashes them.
			account := payload.Line(payload.Scalar(entry.Get("id")), 100)
			time := payload.Line(payload.Scalar(entry.Get("time")), 40)
			found := 0
			emit := func(update payload.Doc, list string) bool {
				found++
				return yield(metaUpdate{update, list, account, time})
			}
			for _, list := range [...]string{"messaging", "standby"} {
				for update := range entry.Items(list) {
					if !emit(update, list) {
						return
					}
				}
			}
			for change := range entry.Items("changes") {
				before := found
				for _, list := range [...]string{"messages", "statuses"} {
					for update := range change.Items("value." + list) {
						if !emit(update, list) {
							return
						}
					}
				}
				if found == before && !emit(change, "changes") {
					return
				}
			}
			if found == 0 && !emit(entry, "entry") {
				return
			}
		}
	}
}

func (u metaUpdate) identify(it item) inbound.Event {
	event := inbound.Event{Type: u.list, HappenedAt: payload.ParseTime(cmp.Or(it.body.Text("timestamp"), u.time))}
	switch u.list {
	case "messages":
		event.ID = idText(it.body.Get("id"))
		// A message that is not available yet comes as a placeholder, and may follow under the same id.
		if kind := it.body.Text("type"); kind == "unsupported" || kind == "unknown" {
			event.ID, event.SharedID = joinID(event.ID, kind), event.ID
		}
	case "statuses":
		// Sent, delivered and read all carry the message's id.
		status := it.body.Text("status")
		event.ID = joinID(idText(it.body.Get("id")), status)
		event.Type = "messages." + status
		// In a group, each member's statuses do too.
		if member := it.body.Text("recipient_participant_id|participant_recipient_id"); member != "" {
			event.ID = joinID(idText(it.body.Get("id")), status, member)
		}
	default:
		event.Type = cmp.Or(it.body.Text("field"), u.list)
		event.ID = idText(it.body.Get("message.mid"))
		// A message's deletion carries the message's id.
		if it.body.Get("message.is_deleted").Bool() {
			event.ID = joinID(event.ID, "deleted")
			event.Type += ".deleted"
		}
		if event.ID == "" {
			event.ID = hashID(event.Type+"\x00"+u.account+"\x00"+u.time, it.bytes)
		}
	}
	return event
}
