package operate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"onceover/hooks/cli/remote"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// pollGap is how often a command that waits asks again.
const pollGap = 250 * time.Millisecond

func listEvents() *cobra.Command {
	r := newRun("list", "Lists events, the latest first", `onceover events list --type invoice.paid --since 2h
onceover events list --destination app --status 5xx --json`)
	return r.lists(at("events"), func(page gjson.Result) string {
		text := table(page.Get("events"), "RECEIVED:received_at", "SOURCE:source", "TYPE:type", "ID:event_id",
			"SUMMARY:summary")
		if page.Get("events.#(summary_by)").Exists() {
			text = table(page.Get("events"), "RECEIVED:received_at", "SOURCE:source", "TYPE:type", "ID:event_id",
				"MODEL:summary_by", "SUMMARY:summary")
		}
		if page.Get("indexing").Bool() && r.Flags().Changed("search") {
			text += "The search index is catching up, so the latest events may be missing.\n"
		}
		return text + more(page)
	}, eventFilter, forwardedTo, forwardFilter, paging)
}

func showEvent() *cobra.Command {
	r := newRun("show ID", "Shows an event, by its own id or its sender's, with its forwards and their tries",
		"onceover events show evt_1 --source stripe")
	return r.lists(func(args []string) string { return route("events", args[0]) }, describeEvent, []parameter{source})
}

func describeEvent(event gjson.Result) string {
	var text strings.Builder
	line := store.Event{Summary: show(event.Get("summary")), SummaryBy: event.Get("summary_by").Str}.Labelled()
	fmt.Fprintf(&text, "%s\n%s\n\n%s", line, show(event.Get("link")), table(event.Get("[@this]"),
		"RECEIVED:received_at", "HAPPENED:happened_at", "SOURCE:source", "TYPE:type", "ID:event_id",
		"DUPLICATES:duplicate_count"))
	for _, f := range event.Get("forwards").Array() {
		fmt.Fprintf(&text, "\nTo %s, as %s: %s\n", show(f.Get("destination")), show(f.Get("webhook_id")), show(f.Get("note")))
		if f.Get("tries.#").Int() > 0 {
			text.WriteString(table(f.Get("tries"), "TRY:number", "AT:started_at", "MS:took_ms", "ANSWER:answer", "REPLY:reply"))
		}
	}
	for _, miss := range event.Get("not_forwarded").Array() {
		fmt.Fprintf(&text, "\nNot to %s: %s\n", show(miss.Get("destination")), show(miss.Get("why")))
	}
	// JSON allows some control characters in a string, which a terminal would obey.
	text.WriteString("\n" + strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, event.Get("payload|@pretty").Raw))
	return text.String()
}

func waitForEvent() *cobra.Command {
	r := newRun("wait ID", "Waits until an event is delivered, and fails if it is not",
		"onceover events wait smoke-17 --destination app --timeout 30s")
	r.Long = r.Short + ".\nThe id is the sender's or the event's own. The event need not have arrived yet."
	destination := r.Flags().String("destination", "", "the `slug` of the destination (default: any)")
	timeout := r.Flags().Duration("timeout", time.Minute, "how long to wait")
	read := r.parameters([]parameter{source})
	return r.does(func(args []string) error {
		query, err := read()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(r.Context(), *timeout)
		defer cancel()
		r.SetContext(ctx)
		for state := "The inbox did not answer."; ; worker.Sleep(ctx, pollGap, nil) {
			event, err := r.get(route("events", args[0]), query)
			refusal, refused := errors.AsType[*remote.Refusal](err)
			switch {
			case ctx.Err() != nil:
				return fmt.Errorf("not delivered within %s. %s", *timeout, state)
			case refused && refusal.Lasting() && refusal.Status != http.StatusNotFound:
				return err
			case err != nil: // the inbox may be starting, as after a deploy
				state = err.Error()
				continue
			}
			var delivered bool
			if state, delivered, err = judge(event, strings.ToLower(*destination)); delivered {
				r.print(event, state)
			}
			if delivered || err != nil {
				return err
			}
		}
	})
}

// judge says how far an event is on its way to a destination, or with "" to any. An error means that waiting is no use.
func judge(event gjson.Result, destination string) (state string, delivered bool, _ error) {
	if !event.Get("forwards").Exists() {
		return "", false, errors.New("only an admin sees forwards; use a token made with --scope admin")
	}
	mayCome, known := false, false
	for _, to := range append(event.Get("forwards").Array(), event.Get("not_forwarded").Array()...) {
		name := show(to.Get("destination"))
		if destination != "" && name != destination {
			continue
		}
		forward := store.ForwardState(to.Get("state").Str)
		if forward == store.ForwardDelivered {
			return "Delivered to " + name + ".", true, nil
		}
		known, mayCome = true, mayCome || forward == store.ForwardPending || to.Get("coming").Bool()
		state += strings.Join(strings.Fields(fmt.Sprintln(name+":", show(to.Get("tries.@reverse.0.answer")),
			show(to.Get("note")), show(to.Get("why")))), " ") + " "
	}
	switch {
	case !known:
		return "", false, errors.New("there is no such destination; onceover status lists them")
	case !mayCome:
		return "", false, errors.New("it will not be delivered. " + state)
	}
	return state, false, nil
}
