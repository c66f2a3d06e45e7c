package preset

// either is for a sender whose settings change what it signs. Unlike [anyOf],
// the request decides which one scheme applies, and the other is never tried.
type either struct {
	when            func(Request) bool
	then, otherwise scheme
}

func (e either) of(r Request) scheme {
	if e.when(r) {
		return e.then
	}
	return e.otherwise
}

func (e either) verify(r Request, o Options, secret string) *Refusal {
	return e.of(r).verify(r, o, secret)
}

func (e either) sign(r *Request, o Options, secret string) error {
	return e.of(*r).sign(r, o, secret)
}

func (e either) carriers() field { return e.otherwise.carriers() }

func (e either) String() string { return e.otherwise.String() }
