package preset

import (
	"net/http"
	"strings"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

const zoomToken = "download_token"

func init() {
	const meeting = " “{topic|id}”"
	register(Preset{
		Name: "zoom", Title: "Zoom", SecretLabel: "Secret token",
		Group: Messaging, About: "Meetings and recordings",
		Setup: []string{
			"In your Zoom app, open Features, then Access, copy the secret token and save it here first.",
			"Turn on Event Subscription, enter this URL and press Validate.",
			"Choose the events that you want, and save.",
		},
		Redelivery: "Zoom retries after 5, 20 and 60 minutes, and checks the URL every 72 hours. Later events cannot be sent again; see that the subscription is still on.",

		unconfirmed: []string{
			"That the URL check is signed, as receivers built on Zoom's sample expect. An unsigned one is refused.",
			"Whether a retry is signed afresh. So a signature is accepted for 2 hours, which covers the retries.",
			"That a retry has the same body, but for a recording's token and links.",
		},
		handshakes: []handshake{{when: inBody("event").is("endpoint.url_validation"), answer: answerZoomCheck}},
		check: signature{
			in: inHeader("X-Zm-Signature"), prefix: "v0=", text: "v0:{time}:{body}", time: inHeader("X-Zm-Request-Timestamp"),
			tolerance: 2 * time.Hour,
		},
		idNote:    "A hash; for a recording, of the meeting, the time and the files' ids",
		refine:    refineZoom,
		eventType: []field{inBody("event")},
		time:      inBody("event_ts"),
		// The token for a recording's files may be made anew.
		retryFields: []string{zoomToken},
		// Whoever opens it is the meeting's host.
		secretKeys: []string{"start_url"},

		Wording: wording.New(wording.Table{
			Subjects: "payload.object",
			Lines: map[string]string{
				"meeting.participant_joined":     "{participant.user_name} joined the meeting" + meeting,
				"meeting.participant_left":       "{participant.user_name} left the meeting" + meeting,
				"meeting.registration_created":   "Registration for the meeting" + meeting + "[: {registrant.email}]",
				"meeting.*":                      "Meeting" + meeting + " {@verb}",
				"webinar.registration_created":   "Registration for the webinar" + meeting + "[: {registrant.email}]",
				"webinar.*":                      "Webinar" + meeting + " {@verb}",
				"recording.completed":            "Recording of" + meeting + " is ready[: {duration:n minute}]",
				"recording.transcript_completed": "Transcript of" + meeting + " is ready",
				"recording.*":                    "Recording of" + meeting + " {@verb}",
				"user.*":                         "User {email|id} {@verb}",
			},
			KeyFacts: [][2]string{
				{"Topic", "topic"}, {"Meeting", "id"}, {"Participant", "participant.user_name"},
				{"Email", "participant.email|registrant.email|host_email|email"},
				{"Start", "start_time"}, {"Minutes", "duration"},
			},
			References: [][2]string{
				{"meeting number", "id"}, {"meeting", "uuid"}, {"email", "participant.email|registrant.email"},
			},
			Problems: []string{"*.alert"},
		}),
	})
}

// refineZoom leaves a recording's links out of its id, since a repeat may bring new ones.
func refineZoom(it item, event *inbound.Event) {
	files := it.body.Get("payload.object.recording_files.#.id")
	id := joinID(it.body.Text("payload.object.uuid"), it.body.Text("event_ts"), files.Raw)
	if id != "" && len(files.Array()) > 0 {
		event.ID = hashID(event.Type, []byte(id))
		event.FormerID = it.hash(event.Type, []string{zoomToken})
	}
}

// answerZoomCheck signs a text with the key that also signs events. So it runs only
// for a signed request, and never for a text with the colon that an event's has.
func answerZoomCheck(r Request, s Settings) (*Reply, *Refusal) {
	text := r.item().body.Text("payload.plainToken")
	if text == "" || len(text) > 256 || strings.Contains(text, ":") {
		return nil, refuse(http.StatusBadRequest, KindUnreadable, "the plainToken is missing or is not a short token; press Validate in Zoom again")
	}
	return jsonReply(map[string]string{
		"plainToken": text, "encryptedToken": encode(asHex, mac(hmacSHA256, s.Secrets[0], text, nil)),
	}), nil
}
