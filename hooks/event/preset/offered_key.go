package preset

import (
	"net/http"
	"slices"
	"time"
)

// SetUpTime is how long after it was saved a source without a secret takes one from its sender.
const SetUpTime = time.Hour

// keyOffer is the handshake of a sender that chooses the secret and posts it. Nothing can
// authenticate that request, so it is taken only from a source that is being set up.
type keyOffer struct {
	in field
	// echo sends the header that carried the key back. Without it, a person must give the key to the sender.
	echo bool
}

// TakesKey reports whether the sender supplies the secret, in a request during set-up.
func (p *Preset) TakesKey() bool { return len(p.offer.in) > 0 }

// ShowsKey reports whether an admin must read that secret, to confirm it on the sender's side.
func (p *Preset) ShowsKey() bool { return p.TakesKey() && !p.offer.echo }

// takeKey answers a request that offers a key. For any other, offered is false.
func (p *Preset) takeKey(r Request, s Settings) (result Result, refusal *Refusal, offered bool) {
	if !p.TakesKey() || len(r.Body) > maxHandshakeBytes {
		return Result{}, nil, false
	}
	key := p.offer.in.text(r.fields(p.offer.in))
	if key == "" {
		return Result{}, nil, false
	}
	switch {
	case len(key) < 16 || len(key) > 256 || checkOneLine(key) != nil:
		return Result{}, refuse(http.StatusBadRequest, KindUnreadable,
			"the key in the %s is not one line of 16 to 256 characters", p.offer.in[0]), true
	case slices.ContainsFunc(s.Secrets, func(secret string) bool { return sameToken(key, secret) }):
		// The first answer was lost.
	case s.hasSecret():
		return Result{}, refuse(http.StatusUnauthorized, KindToken, "this source already has its key, and takes no other; add a source for each webhook"), true
	case !s.SettingUp:
		return Result{}, refuse(http.StatusUnauthorized, KindNoSecret, "this source takes its key only for an hour after it is saved; press Edit and save it again, then repeat the step at the sender"), true
	default:
		result.Key = key
	}
	result.Reply = textReply("")
	if p.offer.echo {
		result.Reply.Header.Set(p.offer.in[0].name, key)
	}
	return result, nil, true
}
