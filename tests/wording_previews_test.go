package tests

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"onceover/tests/harness"
)

var previewRow = regexp.MustCompile(`(?s)href="/events/(\w+)"><span class="muted" data-label="Today"><bdi>(.*?)</bdi>.*?data-label="New"><bdi>(.*?)</bdi>`)

func TestAWordingsPreviewIsWhatReadersThenSee(t *testing.T) {
	t.Parallel()
	in, random := harness.Start(t), rand.New(rand.NewPCG(33, 1))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for i := range 16 {
		in.Post(fmt.Sprintf(`{"event_id":"e%d","type":%q,%s}`, i, pick("cart.added", "cart.removed", "order.paid", ""),
			pick(`"who":"dana@example.com"`, `"item":"Lamp"`, `"who":"Eli","item":"Mug"`)))
	}
	admin, source := in.Admin(), in.Text(`SELECT id FROM sources`)
	admin.Submit("/events/"+in.RecordID("e15")+"/summary", "summary", "Corrected")
	lineOf := func(id string) string { return in.Text(`SELECT summary FROM events WHERE id = ?`, id) }
	compared := 0
	for i := range 25 {
		pattern := pick("cart.added", "cart.*", "*", "(none)")
		form := []string{"source", source, "type", pattern, "stored", "1", "template", fmt.Sprintf(pick("{who} did %d", "{item} %d", "got {who} {item} %d"), i)}
		rows := previewRow.FindAllStringSubmatch(admin.Submit("/wordings/preview", form...).Expect(http.StatusOK).Body, -1)
		for _, row := range rows {
			if today := lineOf(row[1]); html.UnescapeString(row[2]) != today {
				t.Fatalf("%q: today is %q, and is shown as %q", form, today, row[2])
			}
		}
		const typed = `SELECT group_concat(summary) FROM events WHERE type != ''`
		before := in.Text(typed)
		admin.Submit("/wordings", form...).Expect(http.StatusOK)
		in.AwaitInt(0, `SELECT count(*) FROM rewordings`)
		for _, row := range rows {
			compared++
			if html.UnescapeString(row[3]) != lineOf(row[1]) || strings.HasPrefix(row[3], "Dana@") {
				t.Fatalf("%q: promised %q, and gave %q", form, row[3], lineOf(row[1]))
			}
		}
		if pattern == "(none)" && in.Text(typed) != before {
			t.Fatal("a wording for no type changed events that have one")
		}
	}
	if compared < 50 {
		t.Errorf("only %d rows were compared", compared)
	}
}

func TestAWordingForNewEventsTakesItsLinesWhenItGoes(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const event = `{"event_id":%q,"type":"t","order_id":1790000000,"paid_at":1790000000,"price":{"value":"12.50","currency":"EUR"}}`
	in.Post(fmt.Sprintf(event, "old"))
	admin, source := in.Admin(), in.Text(`SELECT id FROM sources`)
	admin.Page("/wordings/new?source=default&type=t", `"{order_id}"`, `"{paid_at:date}"`, `"{price.value:money}"`)
	form := []string{"source", source, "type", "t", "template", "Order {order_id}"}
	admin.Submit("/wordings", form...)
	wording := "/wordings/" + in.Text(`SELECT id FROM wordings`)
	in.Post(fmt.Sprintf(event, "new"))
	admin.Submit("/wordings", "source", source, "type", "*", "template", "{missing}", "stored", "1")
	in.AwaitInt(0, `SELECT count(*) FROM rewordings`)
	in.ExpectInt(1, wordedCount)
	admin.Submit(wording + "/reject")
	in.AwaitInt(0, wordedCount)
	admin.Submit(wording, form...)
	admin.Submit(wording, append(form, "stored", "1")...)
	in.AwaitInt(2, wordedCount)
}
