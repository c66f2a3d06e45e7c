package operate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
)

func totals() *cobra.Command {
	r := newRun("totals", "Adds up payments, refunds and disputes, by when they happened", "onceover totals --since 30d")
	return r.lists(at("totals"), func(answer gjson.Result) string {
		text := table(answer.Get("totals"), "SOURCE:source", "KIND:kind", "CURRENCY:currency", "AMOUNT:amount", "COUNT:count")
		if left := answer.Get("left_out"); left.Exists() {
			text += "\nLeft out:\n" + table(left, "SOURCE:source", "KIND:kind", "COUNT:count", "WHY:reason")
		}
		lines := []string{text}
		for _, caveat := range answer.Get("caveats").Array() {
			lines = append(lines, show(caveat))
		}
		return strings.Join(lines, "\n")
	}, eventFilter)
}

func outages() *cobra.Command {
	r := newRun("outages", "Lists when events could not be stored, by default in the last 30 days", "onceover outages --since 7d")
	return r.lists(at("outages"), func(answer gjson.Result) string {
		return table(answer.Get("outages"), "FROM:from", "TO:to", "CAUSE:cause", "EVENTS LOST:lost")
	}, []parameter{since, until})
}

func status() *cobra.Command {
	r := newRun("status", "Shows how the inbox is doing, and fails if it cannot store events", "onceover status")
	return r.does(func([]string) error {
		s, err := r.get(route("status"), nil)
		if err != nil {
			return err
		}
		r.print(s, describeStatus(s))
		if !s.Get("storing").Bool() {
			return errors.New(show(s.Get("problem")))
		}
		return nil
	})
}

func describeStatus(s gjson.Result) string {
	var text strings.Builder
	if s.Get("storing").Bool() {
		text.WriteString("Events are being stored.\n")
	}
	if s.Get("incomplete").Bool() {
		text.WriteString("Some of this could not be read; the inbox's log says why.\n")
	}
	section := func(path string, columns ...string) {
		if list := s.Get(path); len(list.Array()) > 0 {
			text.WriteString("\n" + table(list, columns...))
		}
	}
	section("alerts", "ALERT:title", "SINCE:since")
	section("sources", "SOURCE:slug", "EVENTS:events", "DUPLICATES:duplicates", "REFUSALS:refusals",
		"LAST DELIVERY:last_delivery_at", "COMPLETE UP TO:catch_up.complete_up_to", "MISSING:catch_up.missing")
	section("destinations", "DESTINATION:slug", "WAITING:waiting", "FAILED:failed", "DELIVERED:delivered", "STATE:note")
	section("jobs.#(trouble)#", "JOB:name", "TROUBLE:trouble", "LAST ERROR:last_error")
	section("replica", "REPLICA FAILING:failing", "LAG, SECONDS:lag_seconds", "LAST TRIAL RESTORE:checked_at")
	if !s.Get("jobs").Exists() {
		return text.String() + "\nOnly an admin of all sources sees alerts, jobs, the disk and backups."
	}
	fmt.Fprintf(&text, "\n%s\nDisk: %s free. Last backup: %s. Outages in 30 days: %d.\n%s", show(s.Get("summaries.note")),
		humanize.Bytes(s.Get("disk_free_bytes").Uint()), cmp.Or(show(s.Get("last_backup_at")), "none"),
		s.Get("outages.#").Int(), show(s.Get("relay")))
	return text.String()
}
