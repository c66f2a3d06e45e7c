package wording_test

import (
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func TestAnUnknownSendersProblemsAreKnownByTheirWords(t *testing.T) {
	usual := wording.Usual()
	for eventType, want := range map[string]bool{
		"payment.failed": true, "PAYMENT_FAILED": true, "paymentDeclined": true, "charge.dispute.created": true, "build/error": true, "com.shop.chargeback.v1": true,
		"": false, "order.paid": false, "dispute.won": false, "error.resolved": false, "terror.movie.added": false, "failover.done": false, "fraud_check.passed": false,
	} {
		if got := usual.IsProblem(eventType, payload.Doc{}); got != want {
			t.Errorf("%q is a problem: %t", eventType, got)
		}
	}
}
