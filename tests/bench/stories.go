package main

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"onceover/tests/harness"
	"onceover/tests/senders"
)

// storyOrder is also one of the filled inbox's 2,000 SKUs, so thousands of other events hold its digits.
const storyOrder = 1512

// searches are typed text, with what the page must show.
var searches = [][2]string{
	{fmt.Sprint("order ", storyOrder), "4 matching events"},
	{fmt.Sprint("#", storyOrder), "4 matching events"},
	{fmt.Sprint("what happened to order ", storyOrder, "?"), "4 matching events"},
	{fmt.Sprint("order ", firstOrder+1), "1 matching event"}, // the oldest
	{"order 999", "Nothing found"},
	{"ann@example.com", "is a customer"},
	{"$42.50", "4 matching events"},
	{"415 555 1512", "1 matching event"},
	// From here on, each word is in one event of twelve, or in more.
	{"order", someFound},
	{"refunds", someFound},
	{"Bergen kettle -red", someFound},
	{`"blue kettle"`, someFound},
	{"Bergen Dublin", "Nothing found"},
	{`"kettle blue"`, "Nothing found"},
}

// stories times stories and searches in inboxes of several sizes, and measures what references cost the indexer.
func (b *bench) stories(s *scope) {
	var titles, names []string
	var times [][]time.Duration
	for _, size := range b.sizes {
		s.within(func(s *scope) {
			in := b.current.start(s, b.filled(s, b.current, size))
			admin := in.Admin()
			addStory(s, in, admin)
			titles, names, times = nil, append(names, count(size)+" events"), append(times, nil)
			for _, p := range storyPages(s, admin) {
				took, err := p.time(func() harness.Reply { return admin.Get(p.path) })
				s.must(err)
				titles, times[len(times)-1] = append(titles, p.title), append(times[len(times)-1], took)
			}
		})
	}
	printHead("Stories and search (medians of 9 loads)", append([]string{""}, names...)...)
	for i, title := range titles {
		row := []string{title}
		for _, column := range times {
			row = append(row, millis(column[i]))
		}
		printRow(row...)
	}
	b.printIndexer(s)
}

func addStory(s *scope, in *harness.Inbox, admin *harness.Session) {
	for _, name := range []string{"shopify", "stripe"} {
		in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":%[1]q,"secret":%q}`, name, senders.Secret))
	}
	start := time.Now().Add(-72 * time.Hour)
	for _, request := range slices.Concat(senders.Story(storyOrder, start, 24*time.Hour), senders.Neighbours(storyOrder, start)) {
		harness.Must(s, request.Send(in.URL(), senders.Secret)).Expect(http.StatusOK)
	}
	awaitIndex(s, admin)
}

type titledPage struct {
	title string
	page
}

func storyPages(s *scope, admin *harness.Session) []titledPage {
	link := func(from, prefix string) string {
		found := regexp.MustCompile(`href="(` + prefix + `[^"]+)"`).FindStringSubmatch(admin.Page(from).Body)
		if found == nil {
			s.Fatalf("%s has no link to %s", from, prefix)
		}
		return html.UnescapeString(found[1])
	}
	search := fmt.Sprint("/?q=order+", storyOrder)
	story, oldest := link(search, "/stories/"), link(fmt.Sprint("/?q=order+", firstOrder+1), "/stories/")
	list := []titledPage{
		{"A story of four events from two senders", page{story, "disputed on"}},
		{"The oldest order's story", page{oldest, "What happened"}},
		{"An event, with its story", page{link(story, "/events/"), "disputed on"}},
		{"A customer", page{link(story, "/customers/"), "disputed on"}},
		{"Events with the number under another name", page{search + "&others=1", "under another name"}},
	}
	for _, typed := range searches {
		list = append(list, titledPage{"`" + typed[0] + "`", page{"/?q=" + url.QueryEscape(typed[0]), typed[1]}})
	}
	return list
}

// printIndexer empties the index of a stopped inbox, and times how long the next start takes to fill it.
func (b *bench) printIndexer(s *scope) {
	orders, dir, raw := signedOrders(s, 0, b.orders), s.TempDir(), 0
	for _, o := range orders {
		raw += len(o.body)
	}
	first, _ := takeOrders(s, b.current, dir, startReceiver(s), orders)
	first.Stop()
	used, n := usedBytes(s, dir), float64(len(orders))
	bytesOf := func(tables ...string) float64 {
		return float64(selectNumber(s, dir, `SELECT sum(pgsize) FROM dbstat WHERE name IN ('`+strings.Join(tables, "', '")+`')`))
	}
	index, references := bytesOf("search_data", "search_idx", "search_docsize"), bytesOf("event_references")

	var rates []float64
	for range b.rounds {
		db := openData(s, dir)
		_, err := db.Exec(`INSERT INTO search (search) VALUES ('delete-all'); DELETE FROM event_references; UPDATE cursors SET seq = 0 WHERE name = 'search'`)
		s.must(err)
		started := time.Now()
		in := b.current.start(s, dir)
		await(s, "every order has its references", func() bool { return in.Int(`SELECT count(*) FROM event_references`) == len(orders) })
		rates = append(rates, n/time.Since(started).Seconds())
		in.Stop()
		s.must(db.Close())
	}
	printHead(fmt.Sprintf("The indexer, on %s Shopify orders of %.1f KB", count(n), float64(raw)/n/1000), "", b.current.name)
	printRow("Orders indexed with their references, a second", count(median(rates)))
	printRow("Search index, bytes an order", count(index/n))
	printRow("References, bytes an order", count(references/n))
	printRow("All used pages against the raw bodies, with one destination", ratio(float64(used), float64(raw)))
}
