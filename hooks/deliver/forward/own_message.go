package forward

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// Say sends a message of our own to a chat or e-mail destination, with one try. Its errors are
// sentences for a page. It counts toward no destination's health, since no event waits for it.
func (f *Forwarder) Say(ctx context.Context, destinationID, id string, message chat.Message) error {
	d, err := f.Destination(ctx, destinationID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return errors.New("its destination was deleted")
	case err != nil:
		return err
	case !chat.Is(d.Format):
		return errors.New("its destination no longer takes chat messages or e-mail")
	case d.Paused:
		return errors.New("its destination is paused")
	}
	post := chat.Write(d.Format, message)
	r := request{id: id, method: http.MethodPost, header: post.Header, body: post.Body, mail: message}
	if r.url, err = url.Parse(d.URL); err != nil {
		return errBadURL
	}
	if err := f.complete(d.Destination, &r); err != nil {
		return err
	}
	got, err := f.deliver(ctx, d.Destination, &r, func() {})
	if err == nil && !got.OK() {
		return errors.New(got.Text)
	}
	return err
}
