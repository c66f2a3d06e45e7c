package events

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/receive/replay"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/events"
)

const offeredEvents = 20

func (p *Pages) replayPage(e *core.RequestEvent) error {
	id := e.Request.URL.Query().Get("event")
	form := url.Values{"event": {id}, "payload": {replay.Example()}, "times": {"2"}, "gap": {"0"}}
	if id != "" {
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
	page.MaxTimes = replay.MaxTimes
	page.MaxGap = int(replay.MaxGap.Seconds())
	if len(page.Answers) > 0 {
		return p.ShowOnce(e, "/replay", view.Replay(page))
	}
	return p.Render(e, status, view.Replay(page))
}

type replayForm struct {
	Event   string       `form:"event"`
	Payload web.Verbatim `form:"payload"`
	Times   string       `form:"times"`
	Gap     string       `form:"gap"`
}

// request leaves a number that cannot be read outside its range, for the replay to refuse.
func (f replayForm) request(admin string) replay.Request {
	times, _ := strconv.Atoi(cmp.Or(f.Times, "2"))
	seconds := strings.ReplaceAll(cmp.Or(f.Gap, "0"), ",", ".")
	gap, err := time.ParseDuration(strings.TrimSuffix(seconds, "s") + "s")
	if err != nil {
		gap = -1
	}
	return replay.Request{EventID: f.Event, Payload: []byte(f.Payload), Times: times, Gap: gap, By: admin}
}

func (p *Pages) replay(e *core.RequestEvent) error {
	form, err := web.Fields[replayForm](e)
	if err != nil {
		return err
	}
	result, err := replay.Run(e.Request.Context(), p.Store, p.Intake, form.request(e.Auth.Email()))
	if field, problem, refused := record.Problem(err); refused {
		return p.showReplay(e, http.StatusBadRequest, view.ReplayPage{Form: web.RefusedForm(e, field, problem)})
	}
	page := view.ReplayPage{Form: views.Form{Values: e.Request.PostForm}, Events: result.Events, New: result.New}
	if errors.Is(err, replay.ErrBodyGone) {
		return p.showReplay(e, http.StatusGone, page) // which says what became of it
	}
	if err != nil {
		return err
	}
	for _, sent := range result.Sends {
		answer := view.ReplayAnswer{Status: sent.Answer.Status, Body: string(sent.Answer.Body), Took: sent.Took}
		page.Answers = append(page.Answers, answer)
	}
	if result.Events > 0 {
		event, err := p.Store.EventAt(e.Request.Context(), result.FirstSeq)
		if err != nil {
			return err
		}
		page.First = p.titled(event)[0]
	}
	return p.showReplay(e, http.StatusOK, page)
}
