package preset

import (
	"errors"
	"net/http"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// unbudgeted limits how far a body may be decompressed when the caller gives no memory budget.
var unbudgeted = payload.Room{Limit: 1 << 20}

func (r Request) sent() payload.Sent {
	return payload.Sent{Bytes: r.Body, ContentType: r.Header.Get("Content-Type"), Encoding: payload.Encoding(r.Header)}
}

func (r Request) head() inbound.Head {
	return redact.Head(r.Method, r.SubPath, r.URL.RawQuery, r.Header, r.credentials)
}

// unpack reads a compressed body once, and refuses one that is past the limit or finds no room just now.
func (r *Request) unpack() *Refusal {
	sent := r.sent()
	room := r.Room
	if sent.Encoding == "" || len(r.Body) == 0 {
		return nil
	}
	if room.Limit == 0 {
		room = unbudgeted
	}
	r.unpacked = new(sent.Read(room))
	switch {
	case errors.Is(r.unpacked.Err, payload.ErrTooLarge):
		return refuse(http.StatusRequestEntityTooLarge, KindLimit, "%v", r.unpacked.Err)
	case errors.Is(r.unpacked.Err, payload.ErrNoRoom):
		return refuse(http.StatusServiceUnavailable, KindUnavailable, "%v; send it again in a few seconds", r.unpacked.Err)
	}
	return nil
}

// read gives the document of a request's body.
func (r Request) read() (payload.Doc, error) {
	if r.unpacked != nil {
		return r.unpacked.Doc, r.unpacked.Err
	}
	body := r.sent().Read(unbudgeted)
	return body.Doc, body.Err
}

// body reads a request that has passed its check. With no body, the payload is made from the query and
// headers, without their credentials.
func (r Request) body() payload.Body {
	if r.unpacked != nil {
		return *r.unpacked
	}
	sent := r.sent()
	if len(r.Body) == 0 {
		head := r.head()
		sent.Query = head.Query
		sent.Header = head.Header()
	}
	return sent.Read(unbudgeted)
}
