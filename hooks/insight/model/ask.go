// Package model calls a language model with any prompt, within a budget, and tells
// apart the ways in which a provider fails.
package model

import (
	"context"
	"errors"

	"onceover/hooks/store"
)

// Message is one message of a prompt.
type Message struct {
	Role    string // "system", "user" or "assistant"
	Content string
}

// Prompt is a question for the model, and how to read its answer.
type Prompt struct {
	// Messages writes the prompt with at most size bytes of data. It is given Size,
	// and then less if the provider refuses that as too large.
	Messages func(size int) []Message
	Size     int
	Read     func(text string) Reading
}

// Reading is what a caller makes of the model's text.
type Reading struct {
	Text    string // what is of use in it
	Problem Problem
	// Objection, if not empty, says what is wrong with Text. The model is told, and asked once more.
	Objection string
}

// Ask calls the model, and calls again while a changed request might do better: with a shorter prompt,
// other parameters, or an objection to its answer. admit runs before each call, and may block or refuse
// it.
func (c *Client) Ask(ctx context.Context, prompt Prompt, admit func(context.Context) error) (Reply, []store.Try) {
	var tries []store.Try
	var last Reply
	shape := c.shape()
	shape.promptBytes = prompt.Size
	for {
		if err := admit(ctx); errors.Is(err, ErrEnough) && len(tries) > 0 {
			return last, tries
		} else if err != nil {
			return Reply{Problem: notSent}, tries
		}
		started := c.clock.Now()
		r := c.call(ctx, prompt, shape)
		if r.Problem != NoProblem && ctx.Err() != nil {
			return Reply{Problem: notSent}, tries
		}
		tries = append(tries, store.Try{
			StartedAt: started, Took: c.clock.Now().Sub(started), Model: c.config.Name, Line: r.Text, Free: r.Problem.free,
			InputTokens: r.inputTokens, OutputTokens: r.outputTokens, Problem: r.Problem.text, Detail: r.Detail,
		})
		if r.Problem == NoProblem || r.objected || r.Problem == cutOff {
			c.remember(shape, r.Problem != cutOff)
		}
		last = r
		if !shape.adjust(r) {
			return r, tries
		}
	}
}

// ErrEnough makes the last reply final, when the admit function of [Client.Ask] returns it.
var ErrEnough = errors.New("this prompt has had its calls")
