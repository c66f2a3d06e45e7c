package preset

import (
	"errors"
	"net/http"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
)

// unbudgeted is the room of a body whose unpacked bytes no memory budget counts.
var unbudgeted = payload.Room{Limit: 1 << 20}

func (r Request) sent() payload.Sent {
	return payload.Sent{Bytes: r.Body, ContentType: r.Header.Get("Content-Type"), Encoding: payload.Encoding(r.Header)}
}

// read gives the document of a request's body.
func (r Request) read() (payload.Doc, error) {
	body := r.sent().Read(unbudgeted)
	return body.Doc, body.Err
}

// body reads a request that has passed its check. One with no body is read from what will be stored of its head.
func (p *Preset) body(r Request) payload.Body {
	sent := r.sent()
	if len(r.Body) == 0 {
		var credentials redact.Credentials
		if check, ok := p.check.(token); ok && len(check.in) > 0 {
			credentials.Header = check.in[0].name
		}
		head := redact.Head(r.Method, r.URL.RawQuery, r.Header, credentials)
		sent.Query, sent.Header = head.Query, head.Header()
	}
	return sent.Read(unbudgeted)
}

// unfit refuses a body that is past the limit once it is unpacked.
func unfit(err error) *Refusal {
	if errors.Is(err, payload.ErrTooLarge) {
		return refuse(http.StatusRequestEntityTooLarge, KindLimit, "%v", err)
	}
	return nil
}
