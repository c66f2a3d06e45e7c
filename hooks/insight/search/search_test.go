package search_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
)

type index struct {
	*storytest.Inbox
	t *testing.T
}

func newIndex(t *testing.T) index {
	t.Parallel()
	return index{storytest.New(t), t}
}

func (x index) add(id, eventType, body string) {
	arrival := x.Arrival(id)
	arrival.Events[0].Type, arrival.Events[0].Summary, arrival.Events[0].Body = eventType, "-", []byte(body)
	x.Add(arrival)
	x.CatchUp()
}

func (x index) resolve(text string) search.Search {
	found, err := search.Resolve(x.t.Context(), x.Finder, text, store.Filter{})
	if err != nil {
		x.t.Fatal(err)
	}
	return found
}

func (x index) find(text string) (ids []string, err error) {
	page, err := x.resolve(text).Page(x.t.Context(), search.Place{}, 1000)
	for _, event := range page.Events {
		ids = append(ids, event.EventID)
	}
	return ids, err
}

// expect checks which ids, newest first, each typed text finds.
func (x index) expect(found map[string]string) {
	x.t.Helper()
	for text, want := range found {
		if ids, err := x.find(text); err != nil || strings.Join(ids, " ") != want {
			x.t.Errorf("%.80q found %v, %v; want %q", text, ids, err, want)
		}
	}
}

func TestAnOrderIsFoundAsPeopleTypeIt(t *testing.T) {
	x := newIndex(t)
	x.add("shop", "orders/create", `{"name":"#1234"}`)
	x.add("pay", "charge.succeeded", `{"metadata":{"order_id":1234},"amount_refunded":0}`)
	x.add("ship", "parcelSent", `{"orderNumber":"№1234"}`)
	x.add("other", "orders/create", `{"name":"#91234","total":"12345"}`)
	const all = "ship pay shop"
	x.expect(map[string]string{
		"1234": all, "#1234": all, "order 1234": all, " Order\t#1234\r\n": all, "１２３４": all, `"1234"`: all,
		"91234": "other", "refunded": "", "parcel sent": "ship", "parcelSent": "ship", "charge.succeeded": "pay", "1234 charge": "pay",
	})
}

func TestCaseAccentsAndScriptsDoNotMatter(t *testing.T) {
	x := newIndex(t)
	x.add("a", "", `{"who":"Zoë Sørensen-Łukasz","street":"Große Straße","mail":"Zoe.S@Example.com"}`)
	x.add("b", "", `{"city":"東京都渋谷区","item":"Widget™ 500₽ party🥳time","greek":"ΟΔΌΣ","escaped":"Cafe\u0301"}`)
	x.expect(map[string]string{
		"ZOË": "a", "zoe sorensen lukasz": "a", "STRASSE": "a", "zoe.s@example.com": "a",
		"渋谷": "b", "谷渋": "", "widget": "b", "500": "b", "party": "b", "οδος": "b", "café": "b", "CAFE": "b",
	})
}

func TestSecretsAreNotIndexed(t *testing.T) {
	x := newIndex(t)
	x.add("json", "", `{"a":"before","apiKey":"hush1","user":{"credentials":["hush2",{"b":"hush3"}],"name":"between","password":"hush4"},"z":"after"}`)
	x.add("xml", "", "<user>\n<name>Plain</name>\n<api_key>hush5</api_key>\n</user>")
	x.expect(map[string]string{"before between after": "json", "plain": "xml", "hush1": "", "hush2": "", "hush3": "", "hush4": "", "hush5": ""})
	var stored int
	if err := x.App.DB().NewQuery(`SELECT count(*) FROM search WHERE search MATCH 'hush*'`).Row(&stored); err != nil || stored > 0 {
		t.Errorf("%d entries hold a secret: %v", stored, err)
	}
}

func TestTheIndexFollowsEditsAndDeletes(t *testing.T) {
	x := newIndex(t)
	x.add("a", "", `{"note":"steady"}`)
	x.App.OnRecordUpdateExecute("events").BindFunc(summary.FollowEdit(x.Store))
	record, err := x.App.FindFirstRecordByData("events", "event_id", "a")
	for _, step := range []struct{ summary, gone string }{{"first", "second"}, {"second", "first"}} {
		record.Set("summary", step.summary)
		if err := errors.Join(err, x.App.Save(record)); err != nil {
			t.Fatal(err)
		}
		x.CatchUp()
		x.expect(map[string]string{step.summary + " steady": "a", step.gone: ""})
	}
	x.Run(`DELETE FROM events`)
	x.expect(map[string]string{"steady": ""})
}

// Reading the key again for each value under it would take hours.
func TestALongKeyOverManyValuesIsIndexed(t *testing.T) {
	x := newIndex(t)
	key, values := strings.Repeat("k", 1<<20), "["+strings.Repeat("1,", 40_000)+"1]"
	x.add("a", "", `{"token`+key+`":`+values+`,"`+key+`":`+values+`,"note":"last"}`)
	x.expect(map[string]string{"last": "a"})
}

func TestAnyTypedTextIsAValidSearch(t *testing.T) {
	x := newIndex(t)
	x.add("a", "", `{"note":"cats and dogs"}`)
	x.expect(map[string]string{"cats AND dogs": "a", "cats OR mice": "", "cats NOT dogs": "", "*": "", strings.Repeat("a-", 30_000): ""})

	syntax := rapid.SampledFrom([]string{`"`, "'", "(", ")", "{", "}", ":", "*", "^", "-", "+", ",", " ", "\x00", "\xff", "AND", "OR", "NOT", "NEAR(", "source:",
		"order", "#", "12", "$", ".", "?", "ʞ", "a@b.c"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(syntax, rapid.String())).Draw(t, "parts"), "")
		if _, err := x.find(text); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
	})
}

func TestAnyValueIsFoundByTypingIt(t *testing.T) {
	x := newIndex(t)
	n := 0
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom(nil, unicode.L, unicode.M, unicode.S))).Draw(t, "text")
		text = strings.ReplaceAll(text, "-", "") // which would leave a word out
		body, _ := json.Marshal(map[string]string{"note": text})
		n++
		id := fmt.Sprint(n)
		x.add(id, "", string(body))
		if ids, err := x.find(text); !slices.Contains(ids, id) {
			t.Fatalf("%s did not find it: %v", x.resolve(text).Filter.Match, err)
		}
	})
}

func TestLargeDifferingBodiesAreIndexedAFewAtATime(t *testing.T) {
	x := newIndex(t)
	for _, word := range []string{"first", "second"} {
		arrival := x.Arrival("a", "b", "c", "d")
		for i := range arrival.Events {
			if e := &arrival.Events[i]; word == "second" {
				e.Fingerprint, e.Body = 2, []byte(`{"note":"second","pad":"`+strings.Repeat(" ", 600<<10)+`"}`)
			}
		}
		x.Add(arrival)
	}
	events, err := x.Unindexed(t.Context(), 100, 1<<20)
	x.Must(err)
	if events, err = x.WithDifferingBodies(t.Context(), events); err != nil || len(events) != 2 {
		t.Fatalf("one step holds %d such bodies: %v", len(events), err)
	}
	x.CatchUp()
	x.expect(map[string]string{"second": "d c b a"})
}
