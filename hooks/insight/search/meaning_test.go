package search_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/store"
)

func shop(t *testing.T) index {
	x := newIndex(t)
	x.Put(slices.Concat(storytest.Story5512(), storytest.Neighbours())...)
	return x
}

func TestAnOrdersNumberGivesItsStoryAndWhatNamesIt(t *testing.T) {
	x := shop(t)
	x.add("note", "", `{"text":"Ann rang about Order no. 5512."}`)
	x.add("apart", "", `{"about":"order","count":5512}`)
	const all = "note dispute refund charge intent order checkout"
	x.expect(map[string]string{
		"order 5512": all, "#5512": all, "what happened to order 5512?": all, "5512": all, "Order #5512": all, "order#5512": all, "ORDER: 5512": all,
		"order # 5512": all, "where is Ann's order number 5512": all, "Was order 5512 refunded?": all, "status of order 5512": all, "5512 order": all,
		"order5512": all, "Order-5512": all, "＃５５１２": all, "order ５５１２": all, "5512 refund": "refund", "dispute 5512": "dispute",
		"ch_3Qa1AnnAnnAnn1": strings.TrimPrefix(all, "note "), `"order 5512"`: "intent order",
		"order 5512 refund": "refund", "order 5512 -refund -payment -ann": "charge checkout", "order 6512": "number",
		// None of these came, although order 7002 has 6002 as its "number".
		"order 6002": "", "#6002": "", "what happened to order 6002?": "", "invoice 5512": "",
		"6002": "phone", "amount 5512": "cents intent",
	})

	others := x.resolve("order 5512").Others()
	page, err := others.Page(t.Context(), search.Place{}, 10)
	var got []string
	for _, event := range page.Events {
		why, err := others.Why(t.Context(), event)
		got = append(got, fmt.Sprint(event.EventID, why.Fields, err))
	}
	want := []string{"apart[{count 5512}] <nil>", "phone[{phone +1 415 555 5512}] <nil>", "cents[{data.object.amount 5512}] <nil>", "number[{number 5512}] <nil>"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the others are %q, %v", got, err)
	}
}

func TestAWordThatLooksLikeAnOrderIsStillFoundAsItself(t *testing.T) {
	x := shop(t)
	x.add("coupon", "", `{"coupon":"ORDER6512"}`)
	x.add("file", "", `{"file":"order9999"}`)
	x.expect(map[string]string{"order6512": "coupon number", "order9999": "file"})
}

func TestAnAddressFindsOnlyItself(t *testing.T) {
	x := shop(t)
	x.add("text", "", `{"note":"Write to <ANN@example.com>."}`)
	x.add("longer", "", `{"a":"jo_ann@example.com","b":"ann@example.community","c":"ann example com"}`)
	const ann = "text again dispute intent order"
	x.expect(map[string]string{
		"ann@example.com": ann, "<Ann@Example.com>,": ann, `"ann@example.com"`: ann, "mailto:ann@example.com": ann, "what happened to ann@example.com?": ann,
		"mary.ann@example.com": "number", "ann@example.com.au": "phone", "mug -ann@example.com": "phone number", "@example.com.au": "phone",
	})
	for typed, want := range map[string]string{
		"Ann@example.com": "ann@example.com", "mailto:ann@example.com": "ann@example.com", "refund ann@example.com": "ann@example.com",
		"what did ann@example.com order?": "ann@example.com", "mug -ann@example.com": "", "nn@example.com": "",
	} {
		if customer := x.resolve(typed).Customer; customer.Name != want {
			t.Errorf("the customer of %q is %v", typed, customer)
		}
	}
}

func TestAnAmountFindsOnlyThatMoney(t *testing.T) {
	x := newIndex(t)
	x.Put(storytest.Order("dollars", 2001, "42.50", "a@example.com", ""), storytest.Stripe("cents", "topup.created", `"amount":4250`, 0))
	x.add("time", "", `{"at":"10:42:50","lap":"10:42.50","ip":"10.42.50.1","ids":[42,50]}`)
	x.add("euros", "", `{"text":"Bezahlt: 42,50 €"}`)
	x.add("bare", "", `{"total":42.5}`)
	x.add("grouped", "", `{"text":"Paid $1,042.50 today"}`)
	x.add("german", "", `{"text":"1.042,50 €"}`)
	x.add("whole", "", `{"text":"only $42"}`)
	x.add("india", "", `{"text":"₹1,23,456"}`)
	x.expect(map[string]string{
		"$42.50": "bare cents dollars", "US$42.5": "bare cents dollars", "€42.50": "bare euros", "42,50€": "bare euros", "42.50": "bare euros cents dollars",
		"-42.50": "bare euros cents dollars", "$1042.50": "grouped", "$1,042.50": "grouped", "1042.50": "german grouped", "$42.00": "whole", "$4250": "",
		"₹123456": "india", "123456": "india", "10:42:50": "time", "10.42.50.1": "time", "paid $1042.50?": "grouped",
	})
}

func TestAPhoneNumberIsFoundWithOrWithoutItsCountry(t *testing.T) {
	x := newIndex(t)
	x.add("india", "", `{"phone":"+91 98765 43210"}`)
	x.add("whatsapp", "", `{"from":"919876543210"}`)
	x.add("near", "", `{"phone":"+91 88765 43210"}`)
	x.add("america", "", `{"note":"call +1 (987) 654-3210 today"}`)
	x.add("london", "", `{"phone":"020 7946 0958"}`)
	x.add("abroad", "", `{"phone":"+44 (0)20 7946 0958"}`)
	x.expect(map[string]string{
		"9876543210": "america whatsapp india", "98765 43210": "america whatsapp india", "+91 98765 43210": "whatsapp india", "+919876543210": "whatsapp india",
		"919876543210": "whatsapp india", "0091 98765-43210": "whatsapp india", "call (987) 654-3210": "america",
		"02079460958": "abroad london", "+44 20 7946 0958": "abroad london", "876543210": "",
	})
}

func TestExactWordsComeBeforeSimilarOnes(t *testing.T) {
	x := newIndex(t)
	for i, name := range []string{"Williams", "Williams", "William", "Williams", "William", "Köhler", "Koehler", "Kohler"} {
		x.add(fmt.Sprint(i), "", `{"first_name":"Jo","last_name":"`+name+`"}`)
	}
	x.add("verbs", "", `{"a":"cancelled shipping, deliveries created and refunded"}`)
	x.expect(map[string]string{
		"Williams": "3 1 0 4 2", "william": "4 2 3 1 0", `"Williams"`: "3 1 0", `"jo williams"`: "3 1 0", "Koehler": "6 5", "Köhler": "6 5 7", "kohler": "7 5",
		`"Jo Koehler"`: "6 5", "cancel ship delivery create refunds": "verbs", "cancellation shipped creation refunding": "verbs",
	})
	for size := 1; size <= 5; size++ {
		if got := x.inPages(x.resolve("Williams"), size); got != "3 1 0 4~ 2~" {
			t.Errorf("in pages of %d: %v", size, got)
		}
	}
}

// inPages returns the results' ids, with ~ after each similar one. Page and List must agree.
func (x index) inPages(found search.Search, size int) string {
	var ids []string
	for page := (search.Page{More: true}); page.More; {
		listed, listErr := found.List(x.t.Context(), page.Next, size)
		var err error
		if page, err = found.Page(x.t.Context(), page.Next, size); err != nil || listErr != nil || !reflect.DeepEqual(page, listed.Page) {
			x.t.Fatalf("Page gave %+v (%v), and List %+v (%v)", page, err, listed.Page, listErr)
		}
		for i, event := range page.Events {
			ids = append(ids, event.EventID+map[bool]string{true: "~"}[i >= page.Exact])
		}
	}
	return strings.Join(ids, " ")
}

func TestWordsCanBeLeftOutOrQuoted(t *testing.T) {
	x := newIndex(t)
	x.add("a", "", `{"note":"blue wool socks","flag":"--force"}`)
	x.add("b", "", `{"note":"wool, blue","x":"socks refunded"}`)
	x.add("c", "", `{"colour":"blue","stuff":"wool"}`)
	x.expect(map[string]string{
		"blue wool": "c b a", `"blue wool"`: "a", "“blue wool”": "a", `"blue wool`: "c b a", "blue -socks": "c", "blue -refund": "c a",
		`wool -"blue wool"`: "c b", "-socks": "c", "-socks -wool": "", "blue - socks": "b a", "--force": "a", "blue-wool": "a",
	})
}

func TestAValueThatCameOnlyInADifferingDeliveryIsFound(t *testing.T) {
	x := newIndex(t)
	x.Put(storytest.Event{Source: "default", ID: "a", Body: `{"order_id":1001,"note":"first"}`})
	x.Put(storytest.Event{Source: "default", ID: "a", Body: `{"order_id":1002,"note":"second","password":"hush"}`})
	x.expect(map[string]string{"first": "a", "second": "a", "hush": "", "order 1001": "a", "order 1002": ""})
}

func TestASearchAndItsCountKeepToFiltersAndScope(t *testing.T) {
	x := shop(t)
	stripe := x.Sources.BySlug("stripe").ID
	for _, c := range []struct {
		typed           string
		scope           store.Scope
		filter          store.Filter
		results, others int
	}{
		{"order 5512", store.AllSources(), store.Filter{}, 6, 3},
		{"order 5512", store.AllSources(), store.Filter{Type: "charge.*"}, 2, 1},
		{"order 5512", store.Only(stripe), store.Filter{}, 3, 1},
		{"-dispute", store.Only(stripe), store.Filter{}, 3, 0},
		{"", store.Only(stripe), store.Filter{Type: "*"}, 4, 0},
	} {
		ctx := store.WithScope(t.Context(), c.scope)
		found, err := search.Resolve(ctx, x.Finder, c.typed, c.filter)
		results, _ := found.Count(ctx)
		others, _ := found.Others().Count(ctx)
		if err != nil || results.N != c.results || others.N != c.others {
			t.Errorf("%v has %d results and %d others: %v", c, results.N, others.N, err)
		}
	}
}

func TestACommonWordWithAFilter(t *testing.T) {
	x := newIndex(t)
	arrival, rare := x.Arrival("first"), map[int]string{}
	// The rare type's events lie far apart, and the latest of them lack the word.
	for i, word := range strings.Fields("parcel parcels letter parcel parcel parcels letter parcel letter letter letter letter letter letter parcel") {
		rare[601*(i+1)] = word
	}
	for n := 1; n < 10_100; n++ {
		event := arrival.Events[0]
		event.ID, event.Type, event.Body = fmt.Sprint(n), fmt.Sprint("type", n%100), fmt.Appendf(nil, `{"text":"parcel %s"}`, []string{"even", "odd"}[n%2])
		if word := rare[n]; word != "" {
			event.Type, event.Body = "rare", fmt.Appendf(nil, `{"text":%q}`, word)
		}
		arrival.Events = append(arrival.Events, event)
	}
	x.Add(arrival)
	x.CatchUp()
	resolve := func(typed, eventType string) search.Search {
		found, err := search.Resolve(t.Context(), x.Finder, typed, store.Filter{Type: eventType})
		if err != nil {
			t.Fatal(err)
		}
		return found
	}

	for _, size := range []int{1, 2, 3, 50} {
		if got := x.inPages(resolve("parcel", "rare"), size); got != "9015 4808 3005 2404 601 3606~ 1202~" {
			t.Errorf("in pages of %d: %v", size, got)
		}
	}
	for _, c := range []struct {
		typed, eventType, newest string
		size                     int
		want                     search.Tally
	}{
		{"parcel", "type20", "10020", 50, search.Tally{N: 50, More: true}}, // a whole count would be slow
		{"parcel", "rare", "9015", 50, search.Tally{N: 7}},
		{"parcel", "rare", "9015", 7, search.Tally{N: 7}},
		// The newest is a similar one, on the page or past it.
		{"parcels", "rare", "9015", 3, search.Tally{N: 3, More: true}},
		{"parcels", "rare", "9015", 2, search.Tally{N: 2, More: true}},
		{"parcels", "rare", "9015", 1, search.Tally{N: 1, More: true}},
		{"even", "type20", "10020", 50, search.Tally{N: 101}},
		{"parcels", "", "10099", 50, search.Tally{N: search.MaxCounted, More: true}},
	} {
		got, err := resolve(c.typed, c.eventType).List(t.Context(), search.Place{}, c.size)
		newest, _ := x.EventAt(t.Context(), got.Newest)
		if err != nil || got.Total != c.want || newest.EventID != c.newest {
			t.Errorf("%+v: got %+v, of which %s is the newest: %v", c, got.Total, newest.EventID, err)
		}
	}
}
