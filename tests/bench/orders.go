package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"text/template"
	"time"
)

const shopifySlug = "shopify"

var (
	//go:embed order.json.tmpl
	orderText     string
	orderTemplate = template.Must(template.New("order").Parse(orderText))

	syllables = strings.Fields("ba bel cor da dun el fa gar hol is jo ka len lu mar mi nor o pe quin ra ros sa ste tal u ven wi ya zu")
	streets   = strings.Fields("Street Road Lane Avenue Square Way")
	gateways  = strings.Fields("shopify_payments shopify_payments paypal manual")
	countries = []country{{"Austria", "AT"}, {"Belgium", "BE"}, {"Finland", "FI"}, {"France", "FR"}, {"Germany", "DE"}, {"Ireland", "IE"}}
)

// order holds what differs between two orders. It decides how well they compress
// and how many words they add to the search index, so it varies as a real shop's does.
type order struct {
	ID, CheckoutID, CustomerID, AddressID, ShippingLineID    int64
	Count, Number, Grams                                     int
	Token, CartToken, CheckoutToken, StatusKey, Confirmation string
	Created, Processed, Updated, CustomerSince               string
	Email, IP, Gateway                                       string
	Subscribed                                               bool
	Subtotal, Postage, Tax, Total                            cents
	Billing, Shipping                                        address
	Items                                                    []lineItem
}

type address struct {
	First, Last, Street, City, Zip, Phone string
	Country                               country
	Latitude, Longitude                   float64
}

type country struct{ Name, Code string }

type lineItem struct {
	ID, ProductID, VariantID    int64
	Title, Variant, SKU, Vendor string
	Quantity, Grams             int
	Price                       cents
}

type cents int

func (c cents) String() string { return fmt.Sprintf("%d.%02d", c/100, c%100) }

// signedOrders returns so many orders/create requests of about 7.2 KB, from order first on.
// Order n is the same in every run.
func signedOrders(s *scope, first, count int) []request {
	requests := make([]request, count)
	for i := range requests {
		n := first + i
		d, at := newDice(n), time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n)*3*time.Minute)
		at = at.Add(time.Duration(d.Int64N(int64(3 * time.Minute))))
		o := d.order(n, at)

		var spaced, compact bytes.Buffer
		s.must(orderTemplate.Execute(&spaced, o))
		s.must(json.Compact(&compact, spaced.Bytes()))
		body := strings.ReplaceAll(compact.String(), "/", `\/`) // as Shopify writes it
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		requests[i] = request{path: "/webhook/" + shopifySlug, body: body, header: []string{
			"Accept", "*/*",
			"Accept-Encoding", "gzip;q=1.0,deflate;q=0.6,identity;q=0.3",
			"Content-Type", "application/json",
			"User-Agent", "Shopify-Captain-Hook",
			"X-Shopify-Api-Version", "2026-01",
			"X-Shopify-Event-Id", d.uuid(),
			"X-Shopify-Hmac-Sha256", base64.StdEncoding.EncodeToString(mac.Sum(nil)),
			"X-Shopify-Order-Id", fmt.Sprint(o.ID),
			"X-Shopify-Shop-Domain", "made-up-shop.myshopify.com",
			"X-Shopify-Test", "false",
			"X-Shopify-Topic", "orders/create",
			"X-Shopify-Triggered-At", at.Format(time.RFC3339Nano),
			"X-Shopify-Webhook-Id", d.uuid(),
		}}
	}
	return requests
}

// dice makes up values, the same ones for the same seed.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (d dice) order(n int, at time.Time) order {
	// Shopify's ids rise, with other shops' ids between them.
	id := func(base int64) int64 { return base + int64(n)*40_000_000 + d.Int64N(40_000_000) }
	near := func(seconds int) string {
		return at.Add(time.Duration(seconds) * time.Second).In(time.FixedZone("", 3600)).Format(time.RFC3339)
	}
	o := order{
		ID: id(6e12), CheckoutID: id(37e12), CustomerID: id(8e12), AddressID: id(9e12), ShippingLineID: id(5e12),
		Count: firstOrder + n - 1000, Number: firstOrder + n,
		Token: d.token(), CartToken: d.token(), CheckoutToken: d.token(), StatusKey: d.token(), Confirmation: strings.ToUpper(d.token()[:9]),
		Created: near(0), Processed: near(-1 - d.IntN(5)), Updated: near(1 + d.IntN(3)), CustomerSince: near(-d.IntN(1e8)),
		IP: fmt.Sprintf("2001:db8:%x::%x", d.IntN(1<<16), d.IntN(1<<16)), Gateway: d.pick(gateways), Subscribed: d.IntN(3) == 0,
		Postage: cents(395 + 100*d.IntN(9)), Billing: d.address(),
	}
	o.Email = strings.ToLower(fmt.Sprintf("%s.%s%d@example.com", o.Billing.First, o.Billing.Last, d.IntN(100)))
	o.Shipping = o.Billing
	if d.IntN(5) == 0 {
		o.Shipping = d.address()
	}
	for range 1 + d.IntN(5)/2 {
		item := newDice(-1 - d.IntN(2000)).product()
		item.ID, item.Quantity = id(15e12), 1+d.IntN(3)
		o.Items = append(o.Items, item)
		o.Subtotal += item.Price * cents(item.Quantity)
		o.Grams += item.Grams * item.Quantity
	}
	o.Total = o.Subtotal + o.Postage
	o.Tax = o.Total / 6
	return o
}

func (d dice) address() address {
	return address{First: d.word(2), Last: d.word(3), Street: fmt.Sprintf("%d %s %s", 1+d.IntN(200), d.word(3), d.pick(streets)),
		City: d.word(2) + "ton", Zip: fmt.Sprintf("%05d", d.IntN(100_000)), Phone: fmt.Sprintf("+999%09d", d.IntN(1e9)),
		Country: countries[d.IntN(len(countries))], Latitude: 43 + 18*d.Float64(), Longitude: 25 * d.Float64()}
}

func (d dice) product() lineItem {
	return lineItem{ProductID: 7e12 + d.Int64N(1e11), VariantID: 44e12 + d.Int64N(1e11),
		Title: d.word(2) + " " + d.pick(products), Variant: d.pick(colours), SKU: fmt.Sprintf("SKU-%05d", d.IntN(100_000)), Vendor: d.word(1) + " Works",
		Grams: 50 + d.IntN(2000), Price: cents(295 + 50*d.IntN(300))}
}

func (d dice) pick(list []string) string { return list[d.IntN(len(list))] }

func (d dice) word(length int) (word string) {
	for range length {
		word += d.pick(syllables)
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

func (d dice) token() string { return fmt.Sprintf("%016x%016x", d.Uint64(), d.Uint64()) }

func (d dice) uuid() string {
	t := d.token()
	return strings.Join([]string{t[:8], t[8:12], t[12:16], t[16:20], t[20:]}, "-")
}
