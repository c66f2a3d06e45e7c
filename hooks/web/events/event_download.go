package events

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
	"onceover/hooks/web"
)

// eventBody answers with the exact bytes of the first body, or of the differing
// one that ?delivery= names. With ?file=, it is that body's file of this number, from 1.
func (p *Pages) eventBody(e *core.RequestEvent) error {
	event, err := p.EventOf(e)
	if err != nil {
		return err
	}
	body, err := p.BodyOf(e, event)
	if err != nil {
		return err
	}
	if delivery := e.Request.URL.Query().Get("delivery"); delivery != "" {
		number, _ := strconv.ParseInt(delivery, 10, 64) // no delivery has the number 0
		other, err := p.Store.DifferingBody(e.Request.Context(), store.DeliveryKey{Seq: event.Seq, Number: number})
		if err != nil {
			return err
		}
		other.SecretKeys = body.SecretKeys
		body = other.Body
	}
	if e.Request.URL.Query().Has("file") {
		return p.downloadFile(e, event, body.Read())
	}
	if !token.WholeBodies(e) && redact.HasSecret(body.Read()) {
		return e.ForbiddenError("This body holds what looks like a secret, so only an admin can download it. The event's page shows the rest.", nil)
	}
	return p.download(e, event, event.ID+".txt", body.Bytes)
}

func (p *Pages) download(e *core.RequestEvent, event store.Event, name string, content []byte) error {
	ctx := e.Request.Context()
	audit.Record(ctx, p.Store, p.Store.EventAudit(ctx, event, store.AuditExport, "Downloaded the body of the event"))
	return web.Download(e, name, content)
}

func (p *Pages) downloadFile(e *core.RequestEvent, event store.Event, body payload.Body) error {
	number, _ := strconv.Atoi(e.Request.URL.Query().Get("file")) // no file has the number 0
	if number < 1 || number > len(body.Files) {
		return e.NotFoundError("This event has no such file. Its page lists those that it has.", nil)
	}
	body.Files = body.Files[number-1 : number]
	var content []byte
	for _, content = range body.Contents() {
		if !token.WholeBodies(e) && redact.FileHasSecret(content) {
			return e.ForbiddenError("This file is binary or holds what looks like a secret, so only an admin can download it.", nil)
		}
	}
	return p.download(e, event, plainFileName(redact.SafeLine(body.Files[0].Name, maxFileName)), content)
}

// plainFileName makes a sender's name for a file safe in a header and on any disk.
func plainFileName(name string) string {
	return cmp.Or(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name), "."), "file")
}
