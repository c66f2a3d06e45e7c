package operate

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/wording"
)

func listHeld() *cobra.Command {
	r := newRun("list SOURCE", "Lists the refused requests that a source holds, the latest first", "onceover held list stripe")
	return r.lists(func(args []string) string { return route("sources", args[0], "held") },
		func(page gjson.Result) string {
			return table(page.Get("held"), "ID:id", "RECEIVED:received_at", "STATUS:status", "BYTES:size",
				"REASON:reason") + more(page)
		}, paging)
}

func checkHeld() *cobra.Command {
	r := newRun("check SOURCE", "Checks held requests again, and stores those that pass", "onceover held check stripe")
	r.addYes()
	describe := func(o gjson.Result) string {
		text := fmt.Sprintf("Passed: %d, with %s and %s. Refused: %d. %s", o.Get("passed").Int(),
			wording.Count(o.Get("events").Int(), "new event"), wording.Count(o.Get("duplicates").Int(), "duplicate"),
			o.Get("refused").Int(), show(o.Get("reason")))
		if copies := o.Get("copies").Int(); copies > 0 {
			text += fmt.Sprintf("\nOf the new events, %d have an id that was seen before, and this source takes such repeats as new.", copies)
		}
		return text
	}
	return r.does(func(args []string) error {
		path := route("sources", args[0], "held", "check")
		foreseen, err := r.post(path, request{DryRun: true})
		if err != nil {
			return err
		}
		r.yes = r.yes || foreseen.Get("copies").Int() == 0
		outcome, done, err := r.confirmed(path, request{}, describe)
		if done {
			r.print(outcome, describe(outcome))
		}
		return err
	})
}

func deleteHeld() *cobra.Command {
	r := newRun("delete SOURCE", "Deletes a source's held requests", "onceover held delete stripe")
	r.addYes()
	requests := func(answer gjson.Result) string {
		return wording.Count(answer.Get("count").Int(), "held request") + "."
	}
	return r.does(func(args []string) error {
		answer, done, err := r.confirmed(route("sources", args[0], "held", "delete"), request{},
			func(counted gjson.Result) string { return "This deletes for good " + requests(counted) })
		if done {
			r.print(answer, "Deleted "+requests(answer))
		}
		return err
	})
}

func catchUp() *cobra.Command {
	r := newRun("catch-up SOURCE", "Recovers the events that a sender lists and that never arrived",
		"onceover catch-up stripe --dry-run\nonceover catch-up stripe --since 7d")
	r.Long = r.Short + ".\nThe source needs an api_key. Without --since, it looks back to when the source was added."
	read := r.parameters([]parameter{since})
	r.addDryRun()
	return r.does(func(args []string) error {
		period, err := read()
		if err != nil {
			return err
		}
		r.yes = true
		answer, done, err := r.confirmed(route("sources", args[0], "catch-up"), request{Since: period.Get("since")},
			describeMissing)
		if done {
			r.print(answer, describeMissing(answer)+"\nCatch-up has started. onceover status shows how far it is.")
		}
		return err
	})
}

func describeMissing(count gjson.Result) (text string) {
	events := english.Plural(int(count.Get("count").Int()), "event is", "events are")
	switch {
	case !count.Get("from").Exists():
		text = "The sender's API gives no count just now."
	case count.Get("partial").Bool():
		text = "At least " + events + " missing; the count did not reach the end of the list."
	default:
		text = events + " missing since " + show(count.Get("from")) + "."
	}
	if gap := count.Get("not_checked"); gap.Exists() {
		text += "\nNot checked: " + show(gap.Get("from")) + " to " + show(gap.Get("to")) +
			", which the sender no longer lists."
	}
	return text
}
