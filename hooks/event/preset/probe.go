package preset

import (
	"fmt"
	"net/http"
)

// Probe returns an unsigned test of an app that takes this sender's requests.
// latest is the source's newest body, or nil.
func (p *Preset) Probe(id, eventType string, latest []byte) Request {
	r := Request{
		Header: http.Header{}, Body: fmt.Appendf(nil, `{"id":%q,"object":"event","type":%q,"test":true}`, id, eventType),
	}
	if p.fitProbe != nil {
		p.fitProbe(&r, latest)
	}
	return r
}
