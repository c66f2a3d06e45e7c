package preset

import (
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "bigcommerce", Title: "BigCommerce", SecretLabel: "Client secret",
		Group: Commerce, About: "Orders, products and carts",
		Setup: []string{
			"Paste the client secret of the app or API account that will own the webhooks.",
			"With that account, POST to the store's /v3/hooks for each scope, such as store/order/*, with this URL as the destination.",
			"Without the client secret, make up a token, save it here, and give each webhook the header Authorization: Bearer TOKEN.",
		},
		Redelivery: "BigCommerce retries for 48 hours and then turns the webhook off. Set is_active to true again, and fetch what changed with its API.",

		oracle:      "the Standard Webhooks Go library",
		unconfirmed: []string{"A retry keeps its `created_at`. If it does not, it is kept as a second event."},
		check:       anyOf{standard{plainKey: true}, token{}},
		// The hash covers only the data, which every update of one order shares.
		id:        []field{inBody("producer|store_id"), inBody("scope"), inBody("hash"), inBody("created_at")},
		eventType: []field{inBody("scope")},
		time:      inBody("created_at"),
		answer:    textReply(""),

		// An event holds ids and no amount.
		Wording: wording.New(wording.Table{
			Subjects: "data",
			LineKey:  bigCommerceOutcome,
			Lines: map[string]string{
				"status/*":                        "Order {id} is now {@verb}",
				"store/order/statusUpdated":       "Order {id} changed its status[ to number {status.new_status_id}]",
				"store/order/message/created":     "Message added to order {id}",
				"store/order/refund/created":      "Refund created for order {id}",
				"store/order/transaction/*":       "Transaction {@verb} for order {order_id}[: {transaction_status:words}]",
				"store/order/*":                   "Order {id} {@verb}",
				"store/shipment/*":                "Shipment {@verb}[ for order {orderId}]",
				"store/product/inventory/*":       "Stock of product {id} {@verb}",
				"store/product/inventory/order/*": "Stock of product {id} changed by an order",
				"store/product/*":                 "Product {id} {@verb}",
				"store/sku/*":                     "SKU {id} {@verb}[ for product {sku.product_id}]",
				"store/category/*":                "Category {id} {@verb}",
				"store/customer/*":                "Customer {id} {@verb}",
				"store/cart/converted":            "Cart became order {orderId}",
				"store/cart/lineItem/*":           "Item in a cart {@verb}",
				"store/cart/*":                    "Cart {@verb}",
				"store/app/uninstalled":           "App uninstalled from the store",
			},
			KeyFacts: [][2]string{
				{"Kind", "type"}, {"ID", "id"}, {"Order", "orderId|order_id"}, {"New status", "status.new_status_id"},
			},
			References: [][2]string{
				{"order id", "orderId|order_id"}, {"order id?store/order/*/created", "id"}, {"", "id"}, {"cart", "cartId"},
			},
			Steps: [][3]string{
				{"store/order/created", wording.Placed, ""},
				{"status/shipped", wording.Shipped, ""}, {"status/cancelled", wording.Cancelled, ""},
				{"status/refunded", wording.Refunded, ""},
				{"status/declined", wording.PaymentFailed, ""}, {"status/disputed", wording.Disputed, ""},
			},
			Problems: []string{
				"status/declined", "status/disputed", "status/waiting for manual verification", "store/app/uninstalled",
			},
		}),
	})
}

// bigCommerceStatuses are fixed: a store can change only their labels.
var bigCommerceStatuses = map[string]string{
	"0": "incomplete", "1": "pending", "2": "shipped",
	"3": "partially shipped", "4": "refunded", "5": "cancelled", "6": "declined",
	"7": "awaiting payment", "8": "awaiting pickup",
	"9": "awaiting shipment", "10": "completed", "11": "awaiting fulfillment",
	"12": "waiting for manual verification", "13": "disputed", "14": "partially refunded",
}

func bigCommerceOutcome(scope string, subject payload.Object) string {
	status := bigCommerceStatuses[subject.Text("status.new_status_id")]
	if status != "" && scope == "store/order/statusUpdated" {
		return "status/" + status
	}
	return scope
}
