package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"onceover/tests/senders"
)

// send is a request and the moment at which it arrives.
type send struct {
	senders.Request
	at     time.Time
	hangUp bool // the sender is gone before the answer
}

// storyOrder is the order that is paid, refunded and disputed, among others that hold its digits.
const storyOrder = 5512

// shop makes up the same kind of day each time.
type shop struct {
	random *rand.Rand
	number int
}

func newShop() *shop { return &shop{random: rand.New(rand.NewPCG(1, 2)), number: 5460} }

func (s *shop) order() senders.Order {
	goods := []senders.Order{
		{Item: "Linen apron", Amount: 3400, Currency: "USD"}, {Item: "Enamel mug", Amount: 1450, Currency: "EUR"},
		{Item: "Cast-iron pan", Amount: 8900, Currency: "USD"}, {Item: "Tea whisk", Amount: 2800, Currency: "JPY"},
		{Item: "Bread knife", Amount: 5250, Currency: "GBP"},
	}
	order := goods[s.random.IntN(len(goods))]
	s.number++
	if s.number == storyOrder {
		s.number++
	}
	order.Number = s.number
	return order
}

// sale is an order and its payment, which now and then fails or is retried.
func (s *shop) sale(at time.Time) []send {
	order, outcome := s.order(), "charge.succeeded"
	if s.random.IntN(9) == 0 {
		outcome = "charge.failed"
	}
	payment := senders.Stripe(outcome, order, at)
	sends := []send{{Request: senders.Shopify("orders/create", order, at), at: at}, {Request: payment, at: at.Add(4 * time.Second)}}
	if s.random.IntN(4) == 0 {
		sends = append(sends, send{Request: payment, at: at.Add(50 * time.Second)})
	}
	if outcome == "charge.failed" && s.random.IntN(4) > 0 {
		again := at.Add(2 * time.Second) // with another card
		sends = append(sends, send{Request: senders.Stripe("charge.succeeded", order, again), at: at.Add(55 * time.Second)})
	}
	return sends
}

// day is the 23 hours before now, in order, with nothing during the outage.
func (s *shop) day(now, downFrom, downTo time.Time) []send {
	ago := func(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }
	var sends []send
	for minutes := 23 * 60; minutes > 25; minutes -= 4 + s.random.IntN(12+max(0, minutes-500)/14) {
		sends = append(sends, s.sale(ago(minutes))...)
	}
	for i, message := range []string{"Fix the basket's rounding", "Add the winter range", "Speed up the checkout"} {
		sends = append(sends, send{Request: senders.GitHubPush(3-i, message, ago(9+200*i)), at: ago(9 + 200*i)})
	}

	for _, request := range slices.Concat(senders.Story(storyOrder, ago(15*60), 7*time.Hour), senders.Neighbours(storyOrder, ago(3*60))) {
		sends = append(sends, send{Request: request, at: request.At})
	}
	for i, class := range []string{"Sourdough", "Knife skills", "Fresh pasta", "Sourdough", "Pickling"} {
		sends = append(sends, send{Request: booking(417+i, class, 1+i%3), at: ago(1100 - 260*i)})
	}

	order := senders.Order{Number: 1234, Item: "Wool socks", Amount: 1999, Currency: "USD"}
	trial := senders.Order{Number: 1, Item: "Sample", Amount: 100, Currency: "USD", Test: true}
	paid := senders.Stripe("charge.succeeded", order, ago(16))
	sends = append(sends,
		send{Request: senders.Shopify("orders/create", order, ago(17)), at: ago(17)},
		send{Request: paid, at: ago(16), hangUp: true},
		send{Request: paid, at: ago(16).Add(48 * time.Second)},
		send{Request: paid, at: ago(11)},
		send{Request: senders.Stripe("charge.succeeded", trial, ago(21)), at: ago(21)},
		send{Request: senders.Stripe("charge.refunded", order, ago(4)), at: ago(3)})

	slices.SortStableFunc(sends, func(a, b send) int { return cmp.Compare(a.at.UnixMicro(), b.at.UnixMicro()) })
	return slices.DeleteFunc(sends, func(s send) bool { return s.at.After(downFrom) && s.at.Before(downTo) })
}

// proposedWording is what a model might answer for a [booking]. The demo has no model.
const proposedWording = "Booking {booking.code}: {booking.seats:n seat} for {booking.class}, {booking.total_cents:minor}"

// booking comes from the shop's own program for cookery classes, for which no preset has a wording.
func booking(number int, class string, seats int) senders.Request {
	return senders.Request{Preset: "generic",
		Body: fmt.Sprintf(`{"event_id":"bk_%d","type":"booking.confirmed","booking":{"code":"BK-%[1]d","class":%q,"seats":%d,"total_cents":%d,"currency":"EUR"}}`,
			number, class, seats, 6500*seats)}
}
