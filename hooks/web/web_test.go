package web

import (
	"net/netip"
	"testing"
	"time"

	"onceover/hooks/store/storetest"
	"onceover/views"
)

func TestCellsThatASpreadsheetWouldChangeAreMarkedAsText(t *testing.T) {
	for _, cell := range []string{"=1+1", "+49 30", "-2", "@SUM(A1)", " =1", "\u200b=1", "＝1", "\tx", "123456789012", "007", "1e5", "1.10", "2026-03-02", "1/2"} {
		if got := AsText(cell); got != "'"+cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	if got := AsText("a;=1+1; b"); got != "a;'=1+1; b" {
		t.Errorf("got %q", got)
	}
	for _, cell := range []string{"", "1234", "evt_1", "e1", "a=b", "3 commits pushed"} {
		if got := AsText(cell); got != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func TestAttemptsAreCountedPerNetworkAndMinute(t *testing.T) {
	var a attempts
	now := time.Now()
	allowed := func(ip string, at time.Time) bool {
		_, wait := a.take(network(ip), at)
		return wait == 0
	}
	for range 3 * maxAttempts {
		refund, wait := a.take(network("2001:db8::1"), now)
		if wait > 0 {
			t.Fatal("sign-ins that succeed are counted")
		}
		refund()
	}
	for range maxAttempts {
		allowed("2001:db8::1", now)
	}
	if allowed("2001:db8::2", now) || !allowed("2001:db8:1::1", now) || !allowed("192.0.2.1", now) {
		t.Error("the limit must hold for the one network, and for no other")
	}
	for i := range 2 * maxAddresses {
		allowed(netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}).String(), now)
	}
	if len(a.counts) > maxAddresses+1 {
		t.Errorf("%d addresses are remembered", len(a.counts))
	}
	if !allowed("2001:db8::1", now.Add(attemptWindow)) {
		t.Error("the limit outlasts its minute")
	}
}

func TestDaysAreTheReaders(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 30, 12, 0, 0, 0, berlin)
	from, to, err := periodOf(views.Query{Period: "dates", From: "2026-03-29", To: "2026-03-29"}, now)
	if err != nil || to.Sub(from) != 23*time.Hour { // the clocks went forward
		t.Errorf("got %s to %s, %v", from, to, err)
	}

	db := storetest.New(t)
	site := Site{Store: db.Store}
	add := func(id string, at time.Time) views.Chart {
		arrival := db.Arrival(id)
		arrival.ReceivedAt = at
		db.Add(arrival)
		chart, err := site.TrafficChart(t.Context(), nil, now)
		if err != nil {
			t.Fatal(err)
		}
		return chart
	}
	if chart := add("a", now.Add(-time.Hour)); len(chart.Bars) != 24 || chart.Bars[22].Lower != 1 {
		t.Errorf("by the hour: %+v", chart)
	}
	add("a", to.Add(-time.Minute))
	if bars := add("b", from.Add(time.Minute)).Bars; len(bars) != 30 || bars[28].Lower != 1 || bars[28].Upper != 1 || bars[29].Lower != 1 {
		t.Errorf("by the day: %+v", bars)
	}
}
