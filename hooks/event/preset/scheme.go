package preset

import (
	"slices"
	"strings"
)

// A scheme is one way in which a sender proves itself. The common ones are
// [signature], [token], [standard] and [webToken]; [anyOf] joins several.
type scheme interface {
	// verify checks the raw request against one secret, which is never empty.
	verify(r Request, o Options, secret string) *Refusal
	// sign is its reverse, and returns [ErrCannotSign] when the secret cannot do it.
	// r's URL and headers are its own to change; the body must be replaced, not written to.
	sign(r *Request, o Options, secret string) error
	// carriers are the places that hold the proof.
	carriers() field
	// String describes the scheme for the manual.
	String() string
}

// A keyedScheme takes only secrets of a certain form.
type keyedScheme interface {
	checkSecret(secret string) error
	// newSecrets makes up what a sender signs with, and what its source is given.
	newSecrets() (signing, verifying string)
}

// anyOf is for a sender with several schemes. A request passes by any that it
// carries, and is signed in all that it carried, or else in the first.
type anyOf []scheme

func carries(r Request, s scheme) bool {
	at := s.carriers()
	return at.text(r.fields(at)) != ""
}

func (schemes anyOf) verify(r Request, o Options, secret string) *Refusal {
	var reason *Refusal
	for _, s := range schemes {
		if !carries(r, s) {
			continue
		}
		refusal := s.verify(r, o, secret)
		if refusal == nil {
			return nil
		}
		reason = moreTelling(reason, refusal)
	}
	if reason == nil {
		return schemes[0].verify(r, o, secret)
	}
	return reason
}

func (schemes anyOf) sign(r *Request, o Options, secret string) error {
	// Backwards, so that the first wins where two share a header.
	carried := slices.DeleteFunc(slices.Clone(schemes), func(s scheme) bool { return !carries(*r, s) })
	signed := false
	for _, s := range slices.Backward(carried) {
		signed = renew(r, s, o, secret) || signed
	}
	if signed {
		return nil
	}
	return schemes[0].sign(r, o, secret)
}

// renew signs afresh or, where the secret does not suit the scheme, removes the stale proof.
func renew(r *Request, s scheme, o Options, secret string) (signed bool) {
	if s.sign(r, o, secret) == nil {
		return true
	}
	for _, at := range s.carriers() {
		delete(r.Header, at.key)
	}
	return false
}

func (schemes anyOf) carriers() (all field) {
	for _, s := range schemes {
		all = all.or(s.carriers())
	}
	return all
}

func (schemes anyOf) String() string {
	var texts []string
	for _, s := range schemes {
		texts = append(texts, s.String())
	}
	return strings.Join(texts, "; or ")
}

func (schemes anyOf) checkSecret(secret string) error {
	if keyed, ok := schemes[0].(keyedScheme); ok {
		return keyed.checkSecret(secret)
	}
	return checkOneLine(secret)
}

func (schemes anyOf) newSecrets() (signing, verifying string) { return newSecrets(schemes[0]) }

// moreTelling chooses between two refusals. A timestamp is only refused under a
// matching signature, so that says more than a mismatch, and a 503 keeps the sender trying.
func moreTelling(first, second *Refusal) *Refusal {
	if first == nil || second.Kind == KindTimestamp || second.Kind == KindUnavailable {
		return second
	}
	return first
}
