package operate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
)

const personUsage = "the person's e-mail `address`"

func (r *run) addChoice(body *request) {
	r.Flags().StringSliceVar(&body.Include, "include", nil, "also take these `ids`, of events that may be somebody else's")
	r.Flags().StringSliceVar(&body.Exclude, "exclude", nil, "leave the events with these `ids`")
}

func describeCounts(answer gjson.Result) string {
	return fmt.Sprintf("%s; held requests: %d; notes on other events: %d; set-aside messages: %d; saved searches: %d.",
		eventsIn(answer), answer.Get("held_requests").Int(), answer.Get("notes").Int(),
		answer.Get("set_aside").Int(), answer.Get("saved_searches").Int())
}

func describeErasure(found gjson.Result) (text string) {
	columns := []string{"ID:id", "RECEIVED:received_at", "SOURCE:source", "SUMMARY:summary", "WHY:why"}
	if found.Get("count").Int() > 0 {
		text = table(found.Get("events"), columns...) + "\n"
	}
	if found.Get("left").Int() > 0 {
		text += "These are left, unless you name them with --include:\n" + table(found.Get("unsure"), columns...) + "\n"
	}
	return text + "This erases for good " + describeCounts(found)
}

func eraseEvents() *cobra.Command {
	r := newRun("erase", "Erases all that is stored about one person, or the events of a filter",
		`onceover events erase --person ada@example.com --dry-run
onceover events erase --source forms --until 2026-01-01 --yes`)
	var body request
	r.Flags().StringVar(&body.Person, "person", "", personUsage)
	read := r.parameters(eventFilter, forwardedTo, forwardFilter)
	r.addChoice(&body)
	r.addYes()
	return r.does(func([]string) error {
		filter, err := read()
		if err != nil {
			return err
		}
		body.Filter = asFilter(filter)
		r.progress("Reading the stored events…")
		receipt, done, err := r.confirmed(route("erasures"), body, describeErasure)
		if done {
			r.print(receipt, fmt.Sprintf("Receipt %s, %s\nErased %s Events found and left: %d.", show(receipt.Get("id")),
				receipt.Get("erased_at").Str, describeCounts(receipt), receipt.Get("left").Int()))
		}
		return err
	})
}

func exportPerson() *cobra.Command {
	r := newRun("export FILE", "Writes a zip of all that is stored about one person",
		"onceover events export ada.zip --person ada@example.com")
	r.Long = r.Short + ".\nTo see first what that is, run onceover events erase --person ADDRESS --dry-run."
	var body request
	person := r.required("person", personUsage)
	r.addChoice(&body)
	return r.does(func(args []string) error {
		file, err := os.OpenFile(args[0], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		body.Person = *person
		r.progress("Reading the stored events…")
		if err := errors.Join(r.inbox.Post(r.Context(), route("exports"), body, file), file.Close()); err != nil {
			return errors.Join(err, os.Remove(args[0]))
		}
		name, _ := json.Marshal(args[0]) // text always encodes
		r.print(gjson.Parse(`{"file":`+string(name)+`}`), "Wrote "+args[0]+".")
		return nil
	})
}
