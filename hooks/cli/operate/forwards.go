package operate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/worker"
)

const destinationUsage = "the `slug` of the destination"

func eventsIn(answer gjson.Result) string {
	if answer.Get("at_most").Bool() {
		return "at most " + wording.Count(answer.Get("count").Int(), "event")
	}
	return wording.Count(answer.Get("count").Int(), "event")
}

func resendEvents() *cobra.Command {
	r := newRun("resend", "Sends stored events to a destination again",
		`onceover events resend --destination app --type invoice.paid --since "2026-03-31 14:05" --dry-run
onceover events resend --destination app --reply "unknown customer"`)
	r.Long = r.Short + `, oldest first, if its rules take them.
Each goes under a new webhook-id, so that the app acts on it. One that is still waiting or has failed goes only once.
The command follows the resend to its end. Ctrl+C leaves that running. With no filter, it asks first.`
	destination, read := r.required("destination", destinationUsage), r.parameters(eventFilter, forwardFilter)
	keepIDs := r.Flags().Bool("keep-ids", false, "keep each webhook-id, so that an app which remembers them acts only on what it missed")
	noWait := r.Flags().Bool("no-wait", false, "print the resend's id, and do not follow it")
	r.addYes()
	return r.does(func([]string) error {
		filter, err := read()
		if err != nil {
			return err
		}
		r.yes = r.yes || len(filter) > 0
		answer, done, err := r.confirmed(route("resends"),
			request{Destination: *destination, Filter: asFilter(filter), KeepIDs: *keepIDs},
			func(counted gjson.Result) string {
				return "This resends " + eventsIn(counted) + " to " + *destination + "."
			})
		if !done {
			return err
		}
		id := answer.Get("id").Str
		began := fmt.Sprintf("Resending %s. To stop it: onceover resends cancel %s", eventsIn(answer), id)
		if *noWait {
			r.print(answer, began)
			return nil
		}
		r.progress("%s", began)
		return r.follow(id)
	})
}

// follow fails unless the resend ends with nothing failed.
func (r *run) follow(id string) error {
	for last := ""; ; worker.Sleep(r.Context(), 2*pollGap, nil) {
		p, err := r.get(route("resends", id), nil)
		if err != nil {
			return fmt.Errorf("%w; the resend goes on: onceover resends show %s", err, id)
		}
		text := describeResend(p)
		if state := p.Get("state").Str; state != "running" {
			r.print(p, text)
			if state != "done" || p.Get("failed").Int() > 0 {
				return errors.New("not all of the events were delivered")
			}
			return nil
		}
		if text != last {
			r.progress("%s", text)
		}
		last = text
	}
}

func describeResend(p gjson.Result) string {
	parts := []string{fmt.Sprintf("%s: %d delivered", wording.Capitalise(show(p.Get("state"))), p.Get("delivered").Int())}
	for _, part := range [][2]string{{"waiting", "waiting"}, {"failed", "failed"}, {"skipped", "skipped"},
		{"left_out", "left out by the filter"}, {"retried", "left to the forward that was waiting or had failed"}} {
		if n := p.Get(part[0]).Int(); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, part[1]))
		}
	}
	text := strings.Join(parts, ", ")
	if p.Get("waiting").Int() > 0 {
		return text + ". " + show(p.Get("note"))
	}
	return text + "."
}

func showResend() *cobra.Command {
	return newRun("show ID", "Shows how far a resend is", "onceover resends show ID").
		lists(func(args []string) string { return route("resends", args[0]) }, describeResend)
}

func cancelResend() *cobra.Command {
	r := newRun("cancel ID", "Stops a resend; requests that have left keep their results", "onceover resends cancel ID")
	return r.does(func(args []string) error {
		var answer json.RawMessage
		err := r.inbox.Delete(r.Context(), route("resends", args[0]), &answer)
		if p := gjson.ParseBytes(answer); err == nil {
			r.print(p, describeResend(p))
		}
		return err
	})
}

func listForwards() *cobra.Command {
	r := newRun("list DESTINATION", "Lists a destination's forwards, the latest event first",
		"onceover forwards list app --state failed")
	return r.lists(func(args []string) string { return route("destinations", args[0], "forwards") },
		func(page gjson.Result) string {
			const last = "tries.@reverse.0."
			return table(page.Get("forwards"), "EVENT:event_id", "TYPE:type", "STATE:state", "TRIES:"+last+"number",
				"LAST TRY:"+last+"started_at", "ANSWER:"+last+"answer", "REPLY:"+last+"reply") + more(page)
		}, []parameter{{"state", "state", "only those that are `waiting|failed|delivered|other`"}}, paging)
}

func retryForwards() *cobra.Command {
	r := newRun("retry DESTINATION", "Resends now all that are waiting or have failed, under the ids that they have",
		"onceover forwards retry app")
	r.addDryRun()
	return r.does(func(args []string) error {
		r.yes = true
		forwards := func(answer gjson.Result) string { return wording.Count(answer.Get("count").Int(), "forward") + "." }
		answer, done, err := r.confirmed(route("retries"), request{Destination: args[0]},
			func(counted gjson.Result) string { return "This resends " + forwards(counted) })
		if done {
			r.print(answer, "Resending "+forwards(answer))
		}
		return err
	})
}

func skipForwards() *cobra.Command {
	r := newRun("skip DESTINATION", "Gives up forwards that are waiting or have failed",
		"onceover forwards skip app --type product.updated --status 4xx")
	read := r.parameters(eventFilter, forwardFilter)
	r.addYes()
	return r.does(func(args []string) error {
		filter, err := read()
		if err != nil {
			return err
		}
		answer, done, err := r.confirmed(route("skips"), request{Destination: args[0], Filter: asFilter(filter)},
			func(counted gjson.Result) string { return "This skips " + eventsIn(counted) + " for " + args[0] + "." })
		if done {
			r.print(answer, "Skipped "+eventsIn(answer)+". They stay stored, and can be resent.")
		}
		return err
	})
}
