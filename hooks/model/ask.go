// Package model calls a language model with any prompt, within a budget, and tells
// apart the ways in which a provider fails.
package model

import (
	"context"

	"onceover/hooks/store"
)

// Message is one message of a prompt.
type Message struct {
	Role    string // "system" or "user"
	Content string
}

// Prompt is a question for the model, and how to read its answer.
type Prompt struct {
	// Messages writes the prompt with at most size bytes of data. It is given Size,
	// and then less if the provider refuses that as too large.
	Messages func(size int) []Message
	Size     int
	// Read returns what is of use in the model's text, and why it cannot be used, if so.
	Read func(text string) (string, Problem)
}

// Ask calls the model until its reply is not one that a changed request could get
// round. admit runs before each call, and may block or refuse it.
func (c *Client) Ask(ctx context.Context, prompt Prompt, admit func(context.Context) error) (Reply, []store.Try) {
	var tries []store.Try
	shape := c.shape()
	shape.promptBytes = prompt.Size
	for {
		if admit(ctx) != nil {
			return Reply{Problem: notSent}, tries
		}
		started := c.store.Clock.Now()
		r := c.call(ctx, prompt, shape)
		if r.Problem != NoProblem && ctx.Err() != nil {
			return Reply{Problem: notSent}, tries
		}
		if r.Problem.free {
			report(c.store.AddModelUsage(started, store.ModelUsage{Calls: -1}))
		}
		tries = append(tries, store.Try{
			StartedAt: started, Took: c.store.Clock.Now().Sub(started), Model: c.config.Name,
			InputTokens: r.inputTokens, OutputTokens: r.outputTokens, Problem: r.Problem.text, Detail: r.Detail,
		})
		if r.Problem == NoProblem {
			c.remember(shape)
		}
		if !shape.adjust(r.Problem) {
			return r, tries
		}
	}
}
