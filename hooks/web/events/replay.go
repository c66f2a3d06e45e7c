package events

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/replay"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

const (
	maxTimes = 50
	maxGap   = 60 // seconds
	// maxReplay keeps the page's wait inside what proxies allow.
	maxReplay     = 90 * time.Second
	offeredEvents = 20
)

func (p *Pages) replayPage(e *core.RequestEvent) error {
	form := url.Values{"event": {e.Request.URL.Query().Get("event")}, "payload": {replay.Example()}, "times": {"2"}, "gap": {"0"}}
	if form.Get("event") != "" {
		form.Set("times", "1")
	}
	return p.showReplay(e, http.StatusOK, view.ReplayPage{Form: views.Form{Values: form}})
}

func (p *Pages) showReplay(e *core.RequestEvent, status int, page view.ReplayPage) error {
	ctx := e.Request.Context()
	latest, _, err := p.rows(ctx, store.Filter{}, offeredEvents)
	if err != nil {
		return err
	}
	if id := page.Form.Values.Get("event"); id != "" {
		chosen, err := p.Store.Event(ctx, id)
		if err != nil {
			return err
		}
		if chosen.Removed != "" {
			return web.BodyGone(e, chosen)
		}
		latest = append(p.titled(chosen), slices.DeleteFunc(latest, func(r view.Row) bool { return r.ID == id })...)
	}
	page.Stored = slices.DeleteFunc(latest, func(r view.Row) bool { return r.Removed != "" })
	page.MaxTimes, page.MaxGap = maxTimes, maxGap
	if len(page.Answers) > 0 {
		return p.ShowOnce(e, "/replay", view.Replay(page))
	}
	return p.Render(e, status, view.Replay(page))
}

func (p *Pages) replay(e *core.RequestEvent) error {
	times, gap, form := readReplay(e)
	if form.Problem != "" {
		return p.showReplay(e, http.StatusBadRequest, view.ReplayPage{Form: form})
	}
	send, err := p.sender(e)
	if err != nil {
		return err
	}
	audit.About(e, "a typed payload")
	if id := e.Request.PostFormValue("event"); id != "" {
		audit.About(e, "the event "+id)
	}
	page := view.ReplayPage{Form: form}
	var first int64
	events := map[int64]bool{}
	sends := replay.Repeat(e.Request.Context(), times, gap, send)
	if gap == 0 {
		// Requests that were sent at once are listed in the order in which they were stored.
		slices.SortStableFunc(sends, func(a, b replay.Sent[intake.Answer]) int {
			return slices.CompareFunc(a.Answer.Deliveries, b.Answer.Deliveries, func(a, b store.DeliveryKey) int { return cmp.Compare(a.Number, b.Number) })
		})
	}
	for _, sent := range sends {
		page.Answers = append(page.Answers, view.ReplayAnswer{Status: sent.Answer.Status, Body: string(sent.Answer.Body), Took: sent.Took})
		for _, delivery := range sent.Answer.Deliveries {
			first, events[delivery.Seq] = cmp.Or(first, delivery.Seq), true
			if delivery.Number == 1 {
				page.New++
			}
		}
	}
	page.Events = int64(len(events))
	if page.Events > 0 {
		event, err := p.Store.EventAt(e.Request.Context(), first)
		if err != nil {
			return err
		}
		page.First = p.titled(event)[0]
	}
	return p.showReplay(e, http.StatusOK, page)
}

func readReplay(e *core.RequestEvent) (times int, gap time.Duration, form views.Form) {
	number := func(name, usual string) string {
		return cmp.Or(strings.ReplaceAll(web.Trimmed(e, name), ",", "."), usual)
	}
	times, err := strconv.Atoi(number("times", "2"))
	if err != nil || times < 1 || times > maxTimes {
		return 0, 0, web.RefusedForm(e, "times", fmt.Sprintf("How many times must be a whole number from 1 to %d.", maxTimes))
	}
	gap, err = time.ParseDuration(strings.TrimSuffix(number("gap", "0"), "s") + "s")
	if err != nil || gap < 0 || gap > maxGap*time.Second {
		return 0, 0, web.RefusedForm(e, "gap", fmt.Sprintf("The gap must be a number of seconds from 0 to %d.", maxGap))
	}
	if time.Duration(times-1)*gap > maxReplay {
		return 0, 0, web.RefusedForm(e, "gap", fmt.Sprintf("That would take more than %.0f seconds. Send fewer times, or shorten the gap.", maxReplay.Seconds()))
	}
	return times, gap, views.Form{Values: e.Request.PostForm}
}

// sender returns what makes one send of the chosen event or the typed payload.
func (p *Pages) sender(e *core.RequestEvent) (func() intake.Answer, error) {
	ctx, who, id := e.Request.Context(), e.Auth.Email(), e.Request.PostFormValue("event")
	if id == "" {
		typed := []byte(e.Request.PostFormValue("payload"))
		return func() intake.Answer { return p.Intake.SendTyped(ctx, typed, who) }, nil
	}
	event, err := p.Store.Event(ctx, id)
	if err != nil {
		return nil, err
	}
	body, err := p.BodyOf(e, event)
	return func() intake.Answer { return p.Intake.SendAgain(ctx, event, body, who) }, err
}
