package relay

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

func TestErasingTakesAnEventOutOfTheDeadLetters(t *testing.T) {
	t.Parallel()
	n := newNode(t, configFor("nats://127.0.0.1:1"))
	n.addSource("other", "other")
	const private = `{"event_id":"<e1>","text":"Private"}`
	message := func(id, sourceID, slug, body string) store.RelayDeadLetter {
		request := preset.Request{Method: http.MethodPost, URL: &url.URL{}, Body: []byte(body)}
		found, _ := preset.Default().Receive(request, preset.Settings{})
		arrival := &inbound.Arrival{SourceID: sourceID, ReceivedAt: n.db.Clock.Now(), Head: found.Head, Envelope: found.Envelope, Events: found.Events}
		pieces, _ := inbound.EncodeMessage(arrival, id, slug)
		return store.RelayDeadLetter{Key: id, QueuedAt: arrival.ReceivedAt, Reason: "Refused.", Message: bytes.Join(pieces, nil)}
	}
	cut := message("cut-1", n.db.DefaultSource, "default", private)
	cut.Message = cut.Message[:len(cut.Message)-1]
	must(t, n.db.SaveRelayDeadLetters([]store.RelayDeadLetter{
		message("alone-1", n.db.DefaultSource, "default", private),
		message("moved-1", "deleted", "default", private),
		cut,
		message("batch-1", n.db.DefaultSource, "default", `[{"event_id":"a"}, `+private+`, {"event_id":"b"}]`),
		message("other-1", "other", "other", `{"event_id":"<e1>"}`),
	}))

	must(t, n.db.Erase(n.db.Add(n.db.Arrival("<e1>")).Seq, redact.WithoutItem))

	n.expect(0, `SELECT count(*) FROM set_aside WHERE instr(message, CAST('Private' AS BLOB))`)
	if got, err := n.RetryDeadLetters(t.Context()); got != (Retried{Stored: 2}) || err != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
	n.expect(4, deliveries)
	body, err := n.db.Body(t.Context(), 3)
	must(t, err)
	request, err := n.db.Request(t.Context(), body)
	must(t, err)
	batch := request.Envelope.Fill(func(number int) []byte {
		item, err := n.db.Body(t.Context(), request.Items[number].Seq)
		must(t, err)
		return item.Bytes
	})
	if string(batch) != `[{"event_id":"a"}, {"event_id":"b"}]` {
		t.Errorf("the rest of the batch is %s", batch)
	}
}
