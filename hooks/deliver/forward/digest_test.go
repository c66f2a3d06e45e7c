package forward_test

import (
	"net/http"
	"testing"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/chat/chattest"
	"onceover/hooks/store"
)

func TestTheDigestIsToldHowLongToWait(t *testing.T) {
	f := newFixture(t)
	id, receiver := f.add(fields{"format": "discord"})
	receiver.Answer(forwardtest.Status(http.StatusTooManyRequests, "", "Retry-After", "90"))
	wait, err := f.SendDigest(t.Context(), store.Digest{DestinationID: id}, "digest_1", chat.Message{Text: "A day."})
	equal(t, "wait", 90*time.Second, wait)
	equal(t, "error", "Answered 429 Too Many Requests.", err.Error())
}

func TestMailIsDeliveredWithNoHTTPStatus(t *testing.T) {
	f := newFixture(t)
	server := chattest.NewSMTP(t)
	server.Use(f.db.App)
	f.add(fields{"format": "email", "url": "ops@example.com"})
	event := f.event("e1")
	f.after(0)
	equal(t, "subject", "Event e1", server.Next().Subject)
	answer := func() store.Answer {
		tries, err := f.Tries(t.Context(), f.only(event))
		f.must(err)
		return tries[0].Answer
	}
	equal(t, "answer", store.Answer{Delivered: true, Text: "The mail server took it."}, answer())
	equal(t, "delivered in the chart", 1, f.count(`SELECT sum(delivered) FROM forward_totals`))

	f.exec(`UPDATE forward_tries SET status = 250, delivered = 0`) // as release 2 stored it
	equal(t, "an old try", true, answer().Delivered)
}
