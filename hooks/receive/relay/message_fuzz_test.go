package relay

import (
	"bytes"
	"fmt"
	"testing"

	"onceover/hooks/event/inbound"
)

func FuzzAMessageIsReadWholeOrGivenAReason(f *testing.F) {
	f.Add([]byte(`{"version":1,"id":"run-1","source":"s","slug":"shop","received_at":5,"headers":"User-Agent: x\n",` +
		`"events":[{"event_id":"a","summary":"A","size":2,"happened_at":7,"fingerprint":3},{"event_id":"b","summary":"B","size":1}]}` + "\n{}1"))
	f.Add([]byte(`{"version":1,"id":"run-1","head":"UE9TVAphPWIKQTogYgo=","envelope":"WwAwAF0=","events":[{"event_id":"a","summary":"A"}]}` + "\n"))
	f.Add([]byte(`{"version":1,"id":"0","events":[{"event_id":"0","summary":"0"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		arrival, slug, reason := decode(data)
		if (arrival == nil) == (reason == "") {
			t.Fatalf("got %+v and the reason %q", arrival, reason)
		}
		if arrival == nil {
			return
		}
		pieces, _ := inbound.EncodeMessage(arrival, arrival.RequestID, slug)
		again, _, reason := decode(bytes.Join(pieces, nil))
		// Compared as printed, where a nil body equals an empty one.
		if reason != "" || fmt.Sprintf("%+v", again.Events) != fmt.Sprintf("%+v", arrival.Events) {
			t.Fatalf("written and read again, %+v is %+v: %s", arrival, again, reason)
		}
	})
}
