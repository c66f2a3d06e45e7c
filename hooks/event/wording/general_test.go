package wording_test

import (
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func TestTheGeneralLineSaysWhatPeopleLookFor(t *testing.T) {
	for _, c := range []struct{ eventType, body, want string }{
		{"fulfillment_order.moved", `{"fulfillment_order":{"id":7,"status":"open"},"v":2}`, "Fulfillment order moved: status open"},
		{"added.deal", `{"v":1,"retry":0,"meta":{"company_id":81},"current":{"id":4,"title":"Forty kettles","value":"900.50","currency":"EUR","status":"won"},"previous":{"title":"Old"}}`,
			"Added deal: Forty kettles, €900.50, status won"},
		{"", `{"event":{"userId":4297,"boardId":44294,"pulseName":"Paint the shed","groupName":"Garden"}}`, "Event received: Paint the shed, group name Garden"},
		{"", `{"live":"false","items":[{"Item":{"amount":{"currency":"JPY","value":1130},"pspReference":"7914073381342284","success":"false"}}]}`,
			"Event received: ¥1,130, item success false"},
		{"note.added", `{"description":"<style>p{}</style><p>Tea &amp; <b>cake</b>s</p><p>at four</p>"}`, "Note added: Tea & cakes at four"},
		{"order.paid", `{"order_id":5512.0,"total":1.25E7,"currency":"EUR"}`, "Order paid: order 5512, €12,500,000.00"},
		{"mail", `{"subject":"From Jo <jo@example.com>: 1 < 2"}`, "Mail: From Jo <jo@example.com>: 1 < 2"},
		{"", `{"txn_id":"T9","first_name":"Zoë","last_name":"Brandt","charset":"utf-8"}`, "Event received: Zoë Brandt, txn id T9"},
		{"", `{"a":"p","b":"q","c":"r","d":"s","e":"t","shopName":"Tea House"}`, "Event received: Tea House, a p, b q"},
		{"", `{"user_id":5,"board_id":6,"team_id":7}`, "Event received: user id 5, board id 6"},
		{"Notice", `{"MessageId":"m","Message":"{\"order\":\"88\",\"status\":\"paid\",\"password\":\"hush\"}"}`, "Notice: status paid, order 88"},
		{"", `{"parcel":{"text":"Left at the door"}}`, "Left at the door"},
		{"", `{"Envelope":{"Header":{"To":"x"},"Body":{"notify":{"SessionId":"hush","Shop":{"Id":"n1","Name":"Tea House"}}}}}`, "Event received: Tea House"},
	} {
		usual := wording.Usual()
		if got := usual.Line(c.eventType, payload.Index(payload.ReadBody([]byte(c.body), "").Doc.Get(""))); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}
