package wording

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// buyersTotal is a Shopify order's total in the buyer's currency, which its transactions, refunds and disputes are in.
const buyersTotal = "total_price_set.presentment_money.amount|total_price"

// shopifyReports reads an order as the sum of its payments, and each transaction of a refund as a refund.
func shopifyReports(w *Wording, key string, body payload.Object) (reports []Report) {
	family, _ := splitType(key)
	switch {
	case family == "refunds/":
		return shopifyRefunds(w, body, idsAt(body, "order=order_id"))
	case family == "order_transactions/" && body.Text("kind") == "refund":
		return []Report{shopifyRefund(w, body, idsAt(body, "order=order_id"))}
	case family != "orders/" || body.Text("financial_status") == "" && key != "orders/paid":
		return nil
	}
	order := idsAt(body, "order=id|order_number")
	reports = []Report{shopifyPaid(w, key, body, order)}
	for _, refund := range listAt(body, "refunds") {
		reports = append(reports, shopifyRefunds(w, payload.Index(refund), order)...)
	}
	if body.Text("financial_status") == "refunded" {
		reports = append(reports, Report{State: Refunded, Form: Fallback, IDs: order,
			Money: w.moneyAt(body, buyersTotal, Refunded), Earliest: body.Time("processed_at|created_at")})
	}
	return reports
}

// shopifyPaid gives what has been paid of an order so far. One that is unpaid reports zero, which dates its payment.
func shopifyPaid(w *Wording, key string, order payload.Object, ids []string) Report {
	r := Report{State: Paid, Form: Running, IDs: ids, Money: w.moneyAt(order, buyersTotal, Paid)}
	if key != "orders/paid" {
		r.Date = order.Time("processed_at|created_at")
	}
	switch status := order.Text("financial_status"); {
	case status == "paid", status == "partially_paid":
		r.Money = shopifyReceived(w, order, r.Money.Currency, status == "paid")
	case status == "refunded", status == "partially_refunded":
		r.Form = Fallback
	case key != "orders/paid":
		r.Money.Number = "0"
	}
	return r
}

// shopifyReceived is an order's present total less what is outstanding, which is given in the shop's currency alone.
func shopifyReceived(w *Wording, order payload.Object, code string, inFull bool) Money {
	total := w.moneyAt(order, "current_total_price_set.presentment_money.amount|"+buyersTotal, Paid)
	if current := w.moneyAt(order, "current_total_price", Paid); current.Currency == code {
		total = current
	}
	outstanding, stated := w.moneyAt(order, "total_outstanding", Paid).Amount()
	if !stated || outstanding.IsZero() {
		if inFull {
			return total
		}
		return Money{}
	}
	whole, _ := total.Amount()
	received, err := whole.Sub(outstanding)
	if err != nil { // they are in two currencies
		return Money{}
	}
	return Money{Number: received.Number(), Currency: code}
}

func shopifyRefunds(w *Wording, refund payload.Object, order []string) (reports []Report) {
	for i, transaction := range listAt(refund, "transactions") {
		part := payload.Index(transaction)
		if kind := part.Text("kind"); kind != "" && kind != "refund" { // a void lets go of what was never paid
			continue
		}
		r := shopifyRefund(w, part, order)
		if len(r.IDs) == 0 {
			r.IDs = idsAt(refund, "part"+strconv.Itoa(i+1)+"=id")
		}
		r.Date = cmp.Or(r.Date, refund.Time("processed_at|created_at"))
		reports = append(reports, r)
	}
	return reports
}

func shopifyRefund(w *Wording, transaction payload.Object, order []string) Report {
	state := RefundPending
	switch transaction.Text("status") {
	case "success", "":
		state = Refunded
	case "failure", "error":
		state = RefundFailed
	}
	return Report{State: state, Money: w.moneyAt(transaction, "amount", state), IDs: idsAt(transaction, "id"), Of: order,
		Date: transaction.Time("processed_at|created_at")}
}

// wooReports reads an order as the sums of its payments and of its refunds, which have no dates of their own.
func wooReports(w *Wording, key string, order payload.Object) []Report {
	status := order.Text("status")
	if !strings.HasPrefix(key, "order.") || order.Text("date_paid|date_paid_gmt") == "" && status != "refunded" {
		return nil
	}
	ids, total := idsAt(order, "order=id|number"), w.moneyAt(order, "total", Paid)
	paidAt := payload.ParseTime(order.Text("date_paid_gmt|date_paid") + "Z")
	paid := Report{State: Paid, Form: Running, IDs: ids, Money: total, Date: paidAt}
	if status == "pending" || status == "on-hold" || status == "failed" { // reopened, and its total may have changed
		paid.Form = Fallback
	}
	refunded := Report{State: Refunded, Form: Running, IDs: ids, Earliest: paidAt}
	var sum int64
	_, whole := redact.Count(order.Get("refunds"))
	for _, refund := range order.Get("refunds").Array() {
		units, ok := w.Money(strings.TrimPrefix(payload.Scalar(refund.Get("total")), "-"), total.Currency).Units()
		sum += units
		whole = whole && ok && sum < maxUnits
	}
	switch {
	case sum == 0 && status == "refunded":
		refunded.Money = total
	case whole:
		refunded.Money = MoneyOf(sum, total.Currency)
	}
	if order.Text("date_paid|date_paid_gmt") == "" {
		return []Report{refunded}
	}
	return []Report{paid, refunded}
}

// listAt returns the first objects of a list.
func listAt(o payload.Object, path string) (list []gjson.Result) {
	o.Get(path).ForEach(func(_, item gjson.Result) bool {
		if item.IsObject() {
			list = append(list, item)
		}
		return len(list) < maxReports
	})
	return list
}
