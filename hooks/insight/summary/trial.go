package summary

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/time/rate"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/model"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

// TrialTypes is how many types of made-up event a trial has.
const TrialTypes = len(madeUp)

// madeUp are types and bodies in which <n> differs from one event to the next.
var madeUp = [...][2]string{
	{"booking.confirmed", `{"booking":{"code":"BK-4<n>","nights":3,"room":"Garden <n>","total_cents":3<n>50,"currency":"EUR"},"guest":{"name":"Guest <n>"}}`},
	{"payout.failed", `{"payout":{"id":"po_88<n>x","amount":"1<n>.40","currency":"GBP","failure_code":"account_closed"},"attempt":2}`},
	{"ticket.assigned", `{"ticket":{"number":7<n>,"subject":"Cannot print label <n>","priority":"high"},"assignee":{"team":"Desk <n>"}}`},
	{"shipment.dispatched", `{"order_number":"5<n>","carrier":"Carrier <n>","parcels":[{"kg":2},{"kg":5}],"tracking":"TR<n>99021"}`},
	{"build.finished", `{"pipeline":"site-<n>","branch":"main","result":"passed","seconds":2<n>,"tests":{"run":4<n>,"failed":0}}`},
	{"stock.low", `{"item":{"sku":"MUG-<n>","title":"Mug no. <n>"},"left":4,"threshold":10,"warehouse":"Hall <n>"}`},
}

func madeUpEvent(w *wording.Wording, kind, n int) Stored {
	eventType := madeUp[kind][0]
	body := strings.ReplaceAll(madeUp[kind][1], "<n>", strconv.Itoa(11+7*n))
	s := Read(store.EventWithBody{Type: eventType, Body: store.Body{Bytes: []byte(body)}})
	s.Body.Line, _ = s.Line(w)
	return s
}

// Trial asks a model for so many lines and wordings of made-up events, with the worker's
// prompts and checks, and writes what came of each. It stops at a fault that is not the answer's.
func Trial(ctx context.Context, config model.Config, lines, wordings int, out io.Writer) error {
	client := model.NewClient(new(clock.Clock), config)
	usual := wording.Usual()
	pace := rate.NewLimiter(rate.Inf, 1)
	if config.CallsPerMinute > 0 {
		pace.SetLimit(rate.Limit(float64(config.CallsPerMinute) / 60))
	}
	calls := 0
	ask := func(what string, prompt model.Prompt) (passed int, err error) {
		r, tries := client.Ask(ctx, prompt, pace.Wait)
		calls += len(tries)
		switch {
		case r.Problem == model.NoProblem:
			_, err = fmt.Fprintf(out, "passed   %s: %s\n", what, r.Text)
			return 1, err
		case r.Problem.Action != model.Fail && r.Problem != model.EmptyAnswer:
			return 0, fmt.Errorf("%s: %s", what, r.Cause())
		}
		_, err = fmt.Fprintf(out, "refused  %s: %s\n         %s\n", what, r.Text, r.Cause())
		return 0, err
	}

	var goodLines, goodWordings int
	for i := range lines {
		event := madeUpEvent(&usual, i%TrialTypes, i)
		passed, err := ask("line for "+event.Type, linePrompt(config, nil, event.Event, event.Body))
		goodLines += passed
		if err != nil {
			return err
		}
	}
	for kind := range wordings {
		var samples []Stored
		for n := range 5 {
			samples = append(samples, madeUpEvent(&usual, kind, n))
		}
		passed, err := ask("wording for "+samples[0].Type, wordingPrompt(config, &usual, samples))
		goodWordings += passed
		if err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(out, "\n%s: %d of %d lines and %d of %d wordings passed the checks, in %d calls.\n"+
		"Passing means that nothing was found to be invented. Whether they read well is for you to judge.\n", config.Name, goodLines, lines, goodWordings, wordings, calls)
	return err
}
