package digest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Settings is where and when the digest goes, as a person writes it. With no destination and no mail, it is off.
type Settings struct {
	DestinationID string
	ByMail        bool
	Addresses     string // for ByMail, with commas, semicolons or spaces between them
	At            string // such as 08:00
	Zone          string
}

// Save checks and stores the settings. What is wrong with them is a [record.Invalid] about at, zone, addresses or to.
func (s *Service) Save(ctx context.Context, settings Settings) (store.Digest, error) {
	d, err := s.check(ctx, settings)
	if err != nil {
		return d, err
	}
	if err := s.Store.SetDigest(d); err != nil {
		return d, err
	}
	s.afterSave(ctx)
	return d, nil
}

// SaveIn stores checked settings as part of a transaction. They are in force once that is committed.
func (s *Service) SaveIn(ctx context.Context, txApp core.App, d store.Digest) error {
	txApp.TxInfo().OnComplete(func(failure error) error {
		if failure == nil {
			s.afterSave(ctx)
		}
		return nil
	})
	return s.Store.SetDigestIn(txApp, d)
}

func (s *Service) afterSave(ctx context.Context) {
	s.changed.Store(true)
	s.Wake()
	audit.Record(ctx, s.Store, store.AuditEntry{Kind: store.AuditChange, Action: "Changed the daily digest"})
}

func (s *Service) check(ctx context.Context, settings Settings) (store.Digest, error) {
	d, err := settings.Parse()
	if err != nil || d.DestinationID == "" {
		return d, err
	}
	takes, err := s.Channel.TakesMessages(ctx, d.DestinationID)
	if err == nil && !takes {
		return d, record.Invalid("to", "That destination is gone, or takes no chat messages. Choose another.")
	}
	return d, err
}

// Parse checks all but the destination. Its errors are those of [Service.Save].
func (settings Settings) Parse() (d store.Digest, err error) {
	at, err := time.Parse("15:04", settings.At)
	if err != nil {
		return d, record.Invalid("at", "Write the time as hours and minutes, such as 08:00.")
	}
	d = store.Digest{Minute: 60*at.Hour() + at.Minute(), Zone: strings.ReplaceAll(settings.Zone, " ", "_")}
	if _, err := time.LoadLocation(d.Zone); err != nil || d.Zone == "" || d.Zone == "Local" {
		return d, record.Invalid("zone", "That time zone is not known. Write it as a region and a city, with capitals, such as Europe/Berlin or America/New York.")
	}
	if settings.ByMail {
		d.Mailto, err = mailtoOf(settings.Addresses)
		return d, err
	}
	d.DestinationID = settings.DestinationID
	return d, nil
}

func mailtoOf(list string) (string, error) {
	separates := func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }
	addresses := strings.FieldsFunc(strings.TrimPrefix(list, "mailto:"), separates)
	if len(addresses) == 0 {
		return "", record.Invalid("addresses", "Give at least one e-mail address.")
	}
	for i, address := range addresses {
		addresses[i] = url.PathEscape(address)
	}
	mailto := "mailto:" + strings.Join(addresses, ",")
	if _, err := chat.Recipients(mailto); err != nil {
		return "", record.Invalid("addresses", err.Error())
	}
	return mailto, nil
}

// SendNow sends a day's digest outside its turn. Its error is for a page.
func (s *Service) SendNow(ctx context.Context, day time.Time) error {
	d, err := s.Store.Digest(ctx)
	if err != nil {
		return err
	}
	if !d.On() {
		return errors.New("choose where it goes, and save that first")
	}
	if _, err := s.send(ctx, d, day, "digest_"+rand.Text()); err != nil {
		return err
	}
	audit.Record(ctx, s.Store, store.AuditEntry{Kind: store.AuditForward, Action: "Sent the digest"})
	return nil
}
