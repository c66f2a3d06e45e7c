package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
	"onceover/tests/suite"
)

// decimals are the same for these currencies at all three senders.
var decimals = map[string]int{"USD": 2, "EUR": 2, "JPY": 0, "KWD": 3}

func decimal(minor int64, currency string) string {
	digits := fmt.Sprintf("%0*d", decimals[currency]+1, minor)
	point := len(digits) - decimals[currency]
	return strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
}

type column struct{ source, kind, currency, day string }

// shop makes up orders, and knows what its senders' books must say.
type shop struct {
	*rand.Rand
	events []event
	truth  map[column]int64 // in minor units
	// zone has its midnight in the middle of a stored hour.
	zone *time.Location
	ids  int
}

// sale is one order while it is made up.
type sale struct {
	*shop
	source, number, currency string
	now                      time.Duration
	sums                     map[string]int64 // by kind
	outcome                  string           // of its dispute
}

func (s *shop) chance(oneIn int) bool { return s.IntN(oneIn) == 0 }

func (s *shop) id(prefix string) string {
	s.ids++
	return fmt.Sprintf("%sQx%010d", prefix, s.ids)
}

func (s *sale) later() { s.now += 2*time.Minute + time.Duration(s.Int64N(30*60))*time.Minute }

func (s *sale) moved(source, kind string, minor int64) {
	s.truth[column{source, kind, s.currency, storytest.Start.Add(s.now).In(s.zone).Format(time.DateOnly)}] += minor
	if source == s.source {
		s.sums[kind] += minor
	}
}

func (s *sale) stripe(eventType, format string, args ...any) {
	s.events = append(s.events, event{Source: "stripe", Type: eventType, After: s.now, Body: fmt.Sprintf(
		`{"api_version":"2025-09-30","data":{"object":{"currency":%q,%s}}}`, strings.ToLower(s.currency), fmt.Sprintf(format, args...))})
}

func (s *sale) adyen(code, reference, original string, minor int64) {
	s.events = append(s.events, adyen(code, reference, original, minor, s.currency, s.number, "", s.now))
}

func (s *sale) shopify(eventType, format string, args ...any) {
	s.events = append(s.events, event{Source: "shopify", Type: eventType, After: s.now,
		Body: fmt.Sprintf(`{"currency":%q,%s}`, s.currency, fmt.Sprintf(format, args...))})
}

func (s *sale) shopifyOrder(eventType, status string, total int64, placed time.Duration) {
	s.shopify(eventType, `"id":77000000%s,"name":"#%[1]s","order_number":%[1]s,"total_price":%q,"financial_status":%q,"processed_at":%q`,
		s.number, decimal(total, s.currency), status, storytest.Start.Add(placed).Format(time.RFC3339))
}

// refunds makes some, of which a few fail later. refund reports one, and returns how to report its failure.
func (s *sale) refunds(left int64, refund func(minor int64) (fail func())) {
	for range s.IntN(4) {
		if left < 2 {
			return
		}
		minor := 1 + s.Int64N(left)
		s.later()
		if fail := refund(minor); s.chance(3) {
			s.later()
			fail()
		} else {
			s.moved(s.source, wording.Refunded, minor)
			left -= minor
		}
	}
}

func (s *sale) dispute(minor int64, open func(), end func(outcome string)) {
	if s.outcome != "" || !s.chance(3) {
		return
	}
	s.later()
	open()
	s.outcome = []string{"open", "won", "lost"}[s.IntN(3)]
	if s.outcome != "won" {
		s.moved(s.source, wording.Disputed, minor)
	}
	if s.outcome != "open" {
		s.later()
		end(s.outcome)
	}
}

func (s *sale) byStripe() {
	order := `"metadata":{"order_id":"` + s.number + `"}`
	for range 1 + s.IntN(2) {
		intent, charge, asked := s.id("pi_"), s.id("ch_"), 100+s.Int64N(90_000)
		chargeIs := func(eventType string, captured, refunded int64) {
			s.stripe(eventType, `%s,"id":%q,"object":"charge","payment_intent":%q,"amount":%d,"amount_captured":%d,"captured":%t,"amount_refunded":%d`,
				order, charge, intent, asked, captured, captured > 0, refunded)
		}
		if s.chance(3) {
			s.stripe("charge.failed", `%s,"id":%q,"object":"charge","payment_intent":%q,"amount":%d`, order, s.id("ch_"), intent, asked)
			s.later()
		}
		paid := asked
		switch s.IntN(3) {
		case 0:
			chargeIs("charge.succeeded", 0, 0)
			s.later()
			paid = 1 + s.Int64N(asked)
			chargeIs("charge.captured", paid, 0)
		case 1:
			s.stripe("checkout.session.completed", `%s,"id":%q,"object":"checkout.session","payment_status":"paid","payment_intent":%q,"amount_total":%d`,
				order, s.id("cs_"), intent, paid)
			chargeIs("charge.succeeded", paid, 0)
		default:
			invoice := s.id("in_")
			for _, eventType := range []string{"invoice.paid", "invoice.payment_succeeded"}[s.IntN(2):] {
				s.stripe(eventType, `%s,"id":%q,"object":"invoice","payment_intent":%q,"charge":%q,"amount_paid":%d`, order, invoice, intent, charge, paid)
			}
		}
		if s.chance(2) {
			s.stripe("payment_intent.succeeded", `%s,"id":%q,"object":"payment_intent","latest_charge":%q,"amount":%d,"amount_received":%d`,
				order, intent, charge, asked, paid)
		}
		s.moved("stripe", wording.Paid, paid)

		var running int64
		withTotals := s.chance(2)
		s.refunds(paid, func(minor int64) func() {
			refund, created := s.id("re_"), storytest.Start.Add(s.now).Unix()
			is := func(eventType, status string) {
				s.stripe(eventType, `"id":%q,"object":"refund","charge":%q,"payment_intent":%q,"amount":%d,"status":%q,"created":%d`,
					refund, charge, intent, minor, status, created)
			}
			is("refund.created", "succeeded")
			if running += minor; withTotals {
				chargeIs("charge.refunded", paid, running)
			}
			return func() {
				running -= minor
				is("refund.failed", "failed")
				is("refund.updated", "failed")
			}
		})
		id := s.id("dp_")
		disputeIs := func(eventType, status string) {
			s.stripe(eventType, `"id":%q,"object":"dispute","charge":%q,"payment_intent":%q,"amount":%d,"status":%q`, id, charge, intent, paid, status)
		}
		s.dispute(paid, func() {
			disputeIs("charge.dispute.created", "needs_response")
			disputeIs("charge.dispute.funds_withdrawn", "needs_response")
		}, func(outcome string) { disputeIs("charge.dispute.closed", outcome) })
		s.later()
	}
}

func (s *sale) byAdyen() {
	payment, asked := s.id("P"), 100+s.Int64N(90_000)
	s.adyen("AUTHORISATION", payment, "", asked)
	for range 1 + s.IntN(2) {
		s.later()
		part := 1 + s.Int64N(asked/2)
		s.adyen("CAPTURE", s.id("C"), payment, part)
		s.moved("adyen", wording.Paid, part)
	}
	s.refunds(s.sums[wording.Paid], func(minor int64) func() {
		refund := s.id("R")
		s.adyen("REFUND", refund, payment, minor)
		return func() { s.adyen("REFUND_FAILED", refund, payment, minor) }
	})
	id, paid := s.id("D"), s.sums[wording.Paid]
	s.dispute(paid, func() {
		s.adyen("NOTIFICATION_OF_CHARGEBACK", id, payment, paid)
		s.adyen("CHARGEBACK", id, payment, paid)
	}, func(outcome string) {
		s.adyen("CHARGEBACK_REVERSED", id, payment, paid)
		s.later()
		s.adyen("PREARBITRATION_"+strings.ToUpper(outcome), id, payment, paid)
	})
}

func (s *sale) byShopify() {
	total, placed := 100+s.Int64N(90_000), s.now
	s.shopifyOrder("orders/create", "pending", total, placed)
	s.later()
	s.shopifyOrder("orders/paid", "paid", total, placed)
	s.shopifyOrder("orders/updated", "paid", total, placed)
	transaction := func(kind, status string, id int, minor int64) string {
		return fmt.Sprintf(`"id":%d,"order_id":77000000%s,"kind":%q,"status":%q,"amount":%q`, id, s.number, kind, status, decimal(minor, s.currency))
	}
	s.ids++
	if s.chance(2) {
		s.shopify("order_transactions/create", "%s", transaction("sale", "success", s.ids, total))
	}
	s.moved("shopify", wording.Paid, total)
	s.later()
	s.shopifyOrder("orders/updated", "paid", total, placed)
	s.refunds(total, func(minor int64) func() {
		s.ids += 2
		id := s.ids
		s.shopify("refunds/create", `"id":%d,"order_id":77000000%s,"transactions":[{"currency":%q,%s},{"currency":%[3]q,%[5]s}]`,
			id, s.number, s.currency, transaction("refund", "failure", id-1, minor), transaction("refund", "success", id, minor))
		return func() { s.shopify("order_transactions/create", "%s", transaction("refund", "failure", id, minor)) }
	})
}

// check compares an order's story with what became of its money.
func (s *sale) check(t *testing.T, state string) {
	t.Helper()
	amount := func(kind string) string { return wording.MajorMoney(decimal(s.sums[kind], s.currency), s.currency) }
	refunded := ", " + amount(wording.Refunded) + " refunded "
	if s.sums[wording.Refunded] == s.sums[wording.Paid] {
		refunded = ", refunded "
	}
	for want, should := range map[string]bool{
		"aid " + amount(wording.Paid) + " ": true, refunded: s.sums[wording.Refunded] > 0, "refunded ": s.sums[wording.Refunded] > 0,
		"disputed on": s.outcome != "", "dispute won": s.outcome == "won", "dispute lost": s.outcome == "lost", "at least": false,
	} {
		if strings.Contains(state, want) != should {
			t.Errorf("order %s by %s reads %q; that it has %q should be %t", s.number, s.source, state, want, should)
		}
	}
}

func TestTotalsAndStoriesEqualAShopsTrueBalance(t *testing.T) {
	t.Parallel()
	s := &shop{Rand: rand.New(rand.NewPCG(suite.Seed(), 29)), truth: map[column]int64{}, zone: time.FixedZone("IST", 19800)}
	var sales []*sale
	for n := range 90 {
		order := &sale{shop: s, source: []string{"stripe", "adyen", "shopify"}[n%3], number: fmt.Sprint(4000 + n),
			currency: []string{"USD", "EUR", "JPY", "KWD"}[s.IntN(4)], sums: map[string]int64{}}
		order.later()
		[]func(){order.byStripe, order.byAdyen, order.byShopify}[n%3]()
		sales = append(sales, order)
	}
	for i := range s.events {
		s.events[i].ID = fmt.Sprint("e", i)
		if s.chance(5) {
			s.events = append(s.events, s.events[i])
		}
	}
	s.Shuffle(len(s.events), func(i, j int) { s.events[i], s.events[j] = s.events[j], s.events[i] })
	in := storytest.New(t)
	for rest := s.events; len(rest) > 0; {
		some := min(len(rest), 1+s.IntN(60))
		in.Put(rest[:some]...)
		rest = rest[some:]
	}

	var bounds []time.Time
	for days := range 40 {
		bounds = append(bounds, store.DayStart(storytest.Start.In(s.zone), days))
	}
	books, leftOut, err := ledger.Books(t.Context(), in.Store, "", bounds)
	if err != nil || len(leftOut) > 0 {
		t.Fatalf("left out: %+v, %v", leftOut, err)
	}
	want := maps.Clone(s.truth)
	for _, book := range books {
		for _, row := range book.Rows {
			for i, total := range []store.MoneyTotal{row.Paid, row.Refunded, row.Disputed} {
				at := column{in.Sources.ByID(book.SourceID).Slug, ledger.Kinds[i], book.Currency, row.Start.Format(time.DateOnly)}
				if got, truth := total.Money().Number, decimal(want[at], book.Currency); got != truth {
					t.Errorf("%v is %s, and in truth %s", at, got, truth)
				}
				delete(want, at)
			}
		}
	}
	if len(want) > 0 {
		t.Errorf("missing: %v", want)
	}
	for _, order := range sales {
		order.check(t, stateOf(t, in, order.number))
	}
}
