package wording

import (
	"strings"

	"onceover/hooks/event/payload"
)

// Shopify words that sender's events.
func Shopify() Wording {
	const (
		order    = "Order {name|order_number|id}"
		total    = "[: {total_price:money}]"
		asked    = "[: {total_price:money presentment_currency}]"
		customer = "[ ({billing_address.name|email|customer.email})]"
		tracking = "[: {tracking_company} {tracking_number}]"
	)
	return Wording{
		unit: Major,
		// A checkout's amounts are in the buyer's currency, and an order's in the shop's.
		currency: func(body payload.Object) string {
			if body.Get("token").Exists() && !body.Get("order_number").Exists() && !body.Get("total_price_set").Exists() {
				return body.Text("presentment_currency")
			}
			return ""
		},
		lineKey: shopifyLineKey,
		lines: map[string]string{
			"orders/create":    order + " placed" + total + customer,
			"orders/cancelled": order + " cancelled" + total + customer + "[, reason: {cancel_reason:words}]",
			"orders/edited":    "Order {order_edit.order_id} edited",
			"orders/*":         order + " {@verb}" + total + customer,
			"draft_orders/*":   "Draft order {name|id} {@verb}" + total + customer,

			"refunds/create":            "Refund[ of {transactions.0.amount:money}][ for {refund_line_items.#:n item}] on order {order_id}[: {note}]",
			"refunds/failed":            "Refund[ of {transactions.0.amount:money}] on order {order_id} failed[: {transactions.0.message}]",
			"refunds/split":             "Refund in {transactions.#:n payment}[ for {refund_line_items.#:n item}] on order {order_id}[: {note}]",
			"refunds/mixed":             "Refund[ for {refund_line_items.#:n item}] on order {order_id}, in which a payment failed[: {note}]",
			"order_transactions/create": "{kind:words}[ of {amount:money}] on order {order_id}[ {status:verb}]",
			"fulfillments/*":            "Shipment {name|id} {@verb}" + tracking + "[, {shipment_status|status:words}]",
			"fulfillment_events/create": "Shipment of order {order_id}: {status:words}",
			"disputes/*":                "Dispute[ over {amount:money}] {@verb}[ on order {order_id}][: {reason:words}]",

			"checkouts/create": "Checkout started" + asked + customer,
			"checkouts/*":      "Checkout {@verb}" + asked + customer,
			"carts/*":          "Cart {@verb}[: {line_items.#:n item}]",

			"customers/data_request": "Customer {customer.email|customer.id} asked for their data",
			"customers/redact":       "Customer {customer.email|customer.id} must be erased",
			"customers/*":            "Customer[ {first_name}][ {last_name}] {@verb}[: {email|id}]",
			"products/*":             "Product {title|id} {@verb}",
			"collections/*":          "Collection {title|id} {@verb}",

			"inventory_levels/update": "Stock of item {inventory_item_id} is now {available}",
			"app/uninstalled":         "App uninstalled from {name|domain}",
			"shop/redact":             "The data of shop {shop_domain} must be erased",
		},
		problems: []string{"disputes/create", "refunds/failed", "*failure", "app/uninstalled"},
		keyFacts: []labelled{
			{"Name", "name|title"}, {"Order number", "order_number"}, {"Order ID", "order_id"},
			{"Total", "total_price|amount"}, {"First payment", "transactions.0.amount"},
			{"Payment", "financial_status"}, {"Shipping", "fulfillment_status"}, {"Status", "status"},
			{"Customer", "billing_address.name|destination.name"},
			{"", "first_name"}, {"", "last_name"}, {"Email", "email|customer.email"}, {"", "tracking_number"},
			{"First item", "line_items.0.title|refund_line_items.0.line_item.title"},
			{"Note", "note"}, {"Created", "created_at"},
		},
		references: declare([]labelled{
			// "number" is not the order's number, but that less 1,000.
			{"order number?", "name"}, {"order number", "order_number"}, {"order id", "order_id|order_edit.order_id"},
			{"", "id"}, {"checkout", "checkout_id"},
			{"payment", "payment_id|transactions.0.payment_id"}, {"payment", "receipt.payment_intent|receipt.transaction_id"},
			{"payment?order_transactions/*", "receipt.id"},
			{"email", "email|customer.email"}, {"customer", "customer.id"},
		}),
		steps: [][3]string{
			{"orders/cancelled", Cancelled, ""}, {"orders/fulfilled|fulfillments/create", Shipped, ""},
			{"fulfillment_events/create if status=delivered", Delivered, ""},
			{"fulfillments/update if shipment_status=delivered", Delivered, ""},
			{"orders/paid", Paid, buyersTotal}, {"orders/* if financial_status=paid|partially_refunded", Paid, buyersTotal},
			{"orders/* if financial_status=partially_paid", PartlyPaid, buyersTotal},
			{"orders/* if financial_status=refunded", Refunded, buyersTotal},
			{"orders/* if financial_status=authorized", Authorised, buyersTotal}, {"orders/create", Placed, buyersTotal},
			{"order_transactions/create if status=success if kind=sale|capture", Paid, "amount"},
			{"order_transactions/create if status=failure|error if kind=sale|capture|authorization", PaymentFailed, "amount"},
			{"refunds/create if transactions.0.status=pending", RefundPending, "transactions.0.amount"},
			// A refund with no transaction only puts items back in stock.
			{"refunds/create if transactions.0.amount", Refunded, "transactions.0.amount"},
			{"refunds/split|refunds/mixed", Refunded, ""}, {"refunds/failed", RefundFailed, "transactions.0.amount"},
			{"disputes/* if status=won", DisputeWon, "amount"}, {"disputes/* if status=lost|accepted", DisputeLost, "amount"},
			{"disputes/* if status=charge_refunded|prevented", DisputeClosed, "amount"},
			{"disputes/create", Disputed, "amount"},
		},
		objects: []Object{
			{Kind: Paid, When: "order_transactions/create if status=success",
				IDs: "id", Of: "order=order_id", Date: "processed_at|created_at"},
			{Kind: Disputed, When: "disputes/*", State: Disputed, Amount: "amount",
				IDs: "id", Of: "order=order_id", Date: "initiated_at"},
		},
		moreReports: shopifyReports,
		shop:        true,
		// Each _set repeats the amount beside it.
		isNoise: func(key string) bool { return strings.HasSuffix(key, "_set") || key == "admin_graphql_api_id" },
	}
}

// shopifyLineKey tells the refunds whose first transaction is not the amount refunded.
func shopifyLineKey(eventType string, body payload.Object) string {
	if eventType != "refunds/create" {
		return eventType
	}
	all := body.Get("transactions.#").Int()
	failed := body.Get(`transactions.#(status=="failure")#|#`).Int() + body.Get(`transactions.#(status=="error")#|#`).Int()
	switch {
	case failed > 0 && failed == all:
		return "refunds/failed"
	case failed > 0:
		return "refunds/mixed"
	case all > 1:
		return "refunds/split"
	}
	return eventType
}

// WooCommerce words that sender's events.
func WooCommerce() Wording {
	return Wording{
		unit: Major,
		lineKey: func(eventType string, body payload.Object) string {
			if strings.HasPrefix(eventType, "order.") && body.Text("status") == "failed" {
				return "order.unpaid." + strings.TrimPrefix(eventType, "order.")
			}
			return strings.Replace(eventType, "action.woocommerce_", "action.", 1)
		},
		lines: map[string]string{
			"action.*":       "{@verb}[: {arg}]",
			"order.unpaid.*": "Order {number|id} {@verb}[: {total:money}], failed[ ({billing.email})]",
			"order.*":        "Order {number|id} {@verb}[: {total:money}][, {status:words}][ ({billing.email})]",
			"product.*":      "Product {name|id} {@verb}[, price {price}]",
			"customer.*":     "Customer[ {first_name}][ {last_name}] {@verb}[: {email|id}]",
			"coupon.*":       "Coupon {code|id} {@verb}",
		},
		problems: []string{"order.unpaid.*", "action.*failed"},
		keyFacts: []labelled{
			{"Order", "number"}, {"", "name|code"}, {"", "total|price|amount"}, {"Status", "status"},
			{"First name", "billing.first_name|first_name"},
			{"Last name", "billing.last_name|last_name"}, {"Email", "billing.email|email"}, {"First item", "line_items.0.name"},
			{"Paid with", "payment_method_title"}, {"ID", "id"},
		},
		references: declare([]labelled{
			{"order number?", "number"}, {"", "id"}, {"payment", "transaction_id"},
			{"email", "billing.email|email"}, {"customer", "customer_id"},
		}),
		steps: [][3]string{
			{"order.unpaid.*", PaymentFailed, "total"}, {"order.* if status=refunded", Refunded, "total"},
			{"order.* if status=cancelled", Cancelled, ""},
			// Cash on delivery is "processing" before it is paid.
			{"order.* if date_paid|date_paid_gmt", Paid, "total"}, {"order.created", Placed, "total"},
		},
		moreReports: wooReports,
		shop:        true,
		isNoise:     func(key string) bool { return key == "_links" || key == "price_html" },
	}
}
