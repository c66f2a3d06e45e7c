package model

import "strings"

// Action is what the caller should do about a reply.
type Action int

// The actions.
const (
	Use      Action = iota // use the answer
	Fail                   // give this prompt up
	Retry                  // try this prompt later, a bounded number of times
	Wait                   // pause all calls for a time
	Outage                 // pause all calls until the test prompt is answered
	Halt                   // likewise, more slowly, and tell the admin
	Confirm                // send the test prompt: Fail if that is answered, else Halt
	Postpone               // nothing was learnt: the work goes back as it was
)

// Problem is a kind of reply. Its action applies once no changed request is
// left to try.
type Problem struct {
	Action Action
	text   string // safe for viewers
	advice string // for admins
	free   bool   // no provider charges for it, so it does not use up the day's calls
}

// The problems. The exported ones are those that callers tell apart or report themselves.
var (
	NoProblem = Problem{}
	notSent   = Problem{Action: Postpone, text: "The call was not completed."}

	cutOff = Problem{Action: Fail, text: "The model used up its output before it finished a line.",
		advice: "Choose a model that reasons less, or set the reasoning effort (ONCEOVER_MODEL_REASONING_EFFORT) to low."}
	filtered    = Problem{Action: Fail, text: "The provider declined to summarise this content."}
	ForeignLink = Problem{Action: Fail, text: "The model's line had a link that is not in the event, so it was not used."}
	Unfounded   = Problem{Action: Fail, text: "The model's line said something that is not in the event, so it was not used."}
	BadWording  = Problem{Action: Fail, text: "The model's wording did not pass the checks, so it was dropped."}
	TooLarge    = Problem{Action: Fail, text: "The request was too large for the model."}

	EmptyAnswer = Problem{Action: Retry, text: "The model sent an empty answer.",
		advice: "It may be starting up: try again, or choose another model."}
	unreadable = Problem{Action: Retry, text: "The reply was not a chat completion.",
		advice: "If this lasts, check that the endpoint (OPENAI_BASE_URL) is the provider's API, which usually ends in /v1."}
	timedOut = Problem{Action: Retry, text: "The model did not answer in time.",
		advice: "Try again, or raise the timeout (ONCEOVER_MODEL_TIMEOUT)."}
	dropped     = Problem{Action: Retry, text: "The connection to the provider broke."}
	serverError = Problem{Action: Retry, text: "The provider reported a fault of its own.",
		advice: "Try again later."}

	unreachable = Problem{Action: Outage, free: true, text: "The provider could not be reached.",
		advice: "Check the endpoint (OPENAI_BASE_URL), and that the server is running."}

	RateLimited = Problem{Action: Wait, free: true, text: "The provider asked for a pause.",
		advice: "If this is frequent, lower the calls a minute (ONCEOVER_MODEL_RPM)."}
	dailyQuota = Problem{Action: Wait, free: true, text: "The provider's quota for the day is used up."}

	wrongKey = Problem{Action: Halt, free: true, text: "The provider rejected the API key.",
		advice: "Check the key (OPENAI_API_KEY)."}
	unknownModel = Problem{Action: Halt, free: true, text: "The provider does not know this model.",
		advice: "Check its name (ONCEOVER_MODEL), and that the endpoint (OPENAI_BASE_URL) has the right path."}
	noCredit = Problem{Action: Halt, free: true, text: "The account has no credit or quota for this model.",
		advice: "Check the plan with the provider."}
	redirected = Problem{Action: Halt, free: true, text: "The provider's address redirects elsewhere.",
		advice: "Set the endpoint (OPENAI_BASE_URL) to the final address."}
	badCertificate = Problem{Action: Halt, free: true, text: "No secure connection to the provider could be made.",
		advice: "Check the scheme and host of the endpoint (OPENAI_BASE_URL), and the server's certificate."}
	unsupported = Problem{Action: Halt, free: true, text: "This model cannot be called with these settings.",
		advice: "Check that its name (ONCEOVER_MODEL) is that of a chat model."}

	// A firewall before the provider answers 403 to some payloads, and a 400 may
	// quote the event, so these are believed only of the test prompt.
	forbidden = Problem{Action: Confirm, free: true, text: "The provider denied access.",
		advice: "Check that the key (OPENAI_API_KEY) may use this model."}
	wrongKey400     = wrongKey.unconfirmed()
	unknownModel400 = unknownModel.unconfirmed()
	RefusedRequest  = Problem{Action: Confirm, text: "The provider refused the request.",
		advice: "Check that the model's name (ONCEOVER_MODEL) is that of a chat model."}
	capFieldRefused = Problem{Action: Confirm, text: "The provider refused the name of the output limit."}
)

// unconfirmed is for a reply that may be about one prompt and not about the settings.
func (p Problem) unconfirmed() Problem {
	p.Action = Confirm
	return p
}

// Explain says what happened and what to do, for admins.
func (p Problem) Explain() string {
	if p == NoProblem {
		return "The model answered."
	}
	return strings.TrimSpace(p.text + " " + p.advice)
}
