package summary

import (
	"context"
	"time"

	"onceover/hooks/insight/model"
	"onceover/hooks/store"
)

// TestResult is what came of a test call. It is for admins.
type TestResult struct {
	OK      bool
	Message string // what happened and what to do, in plain words
	Detail  string // the provider's words, if any
	Line    string // the model's summary of a made-up event
	Took    time.Duration
}

// Test asks the model to summarise a made-up event, now, whatever the pause and
// the budget. It can take as long as the model's timeout. Success ends a pause, and a failure begins one.
func (s *Service) Test(ctx context.Context) TestResult {
	c := s.current.Load()
	if c.config.Name == "" {
		return TestResult{Message: "No model is set. Choose one under Settings, or set ONCEOVER_MODEL."}
	}
	result, r := c.test(ctx)
	switch r.Problem.Action {
	case model.Use:
		c.health.Resume()
		s.deps.Changed()
	case model.Postpone, model.Fail:
	default:
		c.health.Hold(r)
	}
	return result
}

// Try is [Service.Test] for settings that are not saved. It changes nothing but the day's count, unless they
// reach the model that is in force, whose pause a success then ends.
func (s *Service) Try(ctx context.Context, config model.Config) (TestResult, error) {
	c, err := s.newCaller(config)
	if err != nil {
		return TestResult{}, err
	}
	result, _ := c.test(ctx)
	if current := s.current.Load(); result.OK && config.SameCall(current.config) {
		current.health.Resume()
		s.deps.Changed()
	}
	return result, nil
}

func (c *caller) test(ctx context.Context) (TestResult, model.Reply) {
	started := c.store.Clock.Now()
	r := c.probe(ctx, c.budget.Force)
	return TestResult{OK: r.Problem == model.NoProblem, Message: r.Problem.Explain(), Detail: r.Detail,
		Line: r.Text, Took: c.store.Clock.Now().Sub(started)}, r
}

// probe sends the test prompt, which asks for the summary of a made-up event that no provider objects to.
// Any line shows that the model works.
func (c *caller) probe(ctx context.Context, admit func(context.Context) error) model.Reply {
	prompt := linePrompt(c.config, nil, store.Event{Type: "order.paid"}, store.Body{
		Line:  "Order 1001 paid",
		Bytes: []byte(`{"test_prompt":true,"order":1001,"status":"paid","total":"19.99","currency":"USD"}`),
	})
	prompt.Read = readLine
	r, tries := c.client.Ask(ctx, prompt, admit)
	c.budget.Settle(forTest, tries)
	if r.Problem == model.TooLarge {
		r.Problem = model.RefusedRequest // not even the smallest prompt fits
	}
	return r
}

// works reports whether the test prompt's reply came from a working model. If
// it shows the opposite, calls are paused.
func (c *caller) works(r model.Reply) bool {
	switch r.Problem.Action {
	case model.Use, model.Fail:
		c.health.Answered()
		return true
	case model.Postpone:
	default:
		c.health.Hold(r)
	}
	return false
}
