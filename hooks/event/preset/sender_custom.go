package preset

import (
	"cmp"
	"net/http"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "custom", Title: "Another sender", MayBeOpen: true, SecretLabel: "Token or signing secret",
		Group: General, About: "By your own rules",
		Setup: []string{
			"Find in the sender's documentation what stays the same when it retries an event, and enter that header or path as the id. An order's or customer's id will not do.",
			"Choose the check that the sender supports, and paste its secret.",
			"Enter this URL in the sender's webhook settings and send a test event.",
		},
		Redelivery: "Retries depend on the sender. If it can send events again, do so for that period; those that did arrive count as duplicates.",

		probes:    []string{http.MethodHead},
		check:     token{},
		idNote:    "The headers and paths that you name; else a hash",
		time:      usualTime,
		refine:    markUsualTest,
		fromRules: declareCustom,

		Wording: wording.Usual(),
	})
}

// Where senders with no contract of their own tend to put the type and the time.
var usualType, usualTime = inBody(usualTypePaths), inBody(usualTimePaths)

func markUsualTest(it item, event *inbound.Event) { event.Test = isUsualTest(it.body) }

// declareCustom fills in what a source's rules state.
func declareCustom(p Preset, o Options) *Preset {
	p.methods = o.Methods
	p.check = customScheme(o)
	p.batch = o.BatchPath
	p.retryFields = o.HashIgnore
	p.id, p.answer, p.handshakes = nil, nil, nil // It may have been filled in before.
	for _, name := range o.IDHeaders {
		p.id = append(p.id, inHeader(name).cleaned(func(value string) string { return storableID(unquote(value)) }))
	}
	for _, path := range o.IDPaths {
		p.id = append(p.id, inRule(path))
	}
	eventType := inHeader(o.TypeHeader).cleaned(func(value string) string {
		return payload.Line(value, maxTypeRunes)
	}).or(inRule(o.TypePath))
	if len(eventType) == 0 {
		eventType = usualType
	}
	p.eventType = []field{eventType}
	if o.AnswerStatus != 0 || o.AnswerType != "" || o.AnswerBody != "" {
		p.answer = newReply(cmp.Or(o.AnswerStatus, http.StatusOK), cmp.Or(o.AnswerType, plainText), o.AnswerBody)
	}
	if challenge := inQuery(o.ChallengeQuery).or(inRule(o.ChallengePath)); len(challenge) > 0 {
		echo := handshake{when: challenge.exists(), unsigned: true, echo: challenge, key: o.ChallengeKey}
		byGet := echo
		byGet.method = http.MethodGet
		p.handshakes = []handshake{echo, byGet}
	}
	return &p
}

func inRule(path string) field { return places(rulePart, path) }

func customProof(o Options) field { return inHeader(o.Header).or(inRule(o.SignaturePath)) }

func customScheme(o Options) scheme {
	switch o.Check {
	case "", "token":
		return token{in: customProof(o), prefix: o.Prefix}
	case "basic":
		return token{basic: true}
	}
	return explained{customSignature(o)}
}

func customSignature(o Options) signature {
	if o.Check == ed25519Key {
		o.Algorithm = ed25519Key
	}
	return signature{
		in: customProof(o), prefix: o.Prefix, separator: o.Separator,
		text: signedText(o.SignedText), algorithm: o.Algorithm, encoding: o.Encoding, key: o.KeyEncoding,
		time: inHeader(o.TimeHeader).or(inRule(o.TimePath)), timePrefix: o.TimePrefix, timeFormat: o.TimeFormat,
	}
}
