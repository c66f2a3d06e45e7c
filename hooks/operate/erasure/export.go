package erasure

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// about is what an export adds to an event's standard message. Why it was found is left out, since that may name
// somebody else.
type about struct {
	Notes    []note           `json:"notes"`
	Forwards []forward.Report `json:"forwards"`
}

type note struct {
	At   time.Time `json:"written_at"`
	Text string    `json:"text"`
}

func notesOf(list []store.Note) []note {
	notes := []note{}
	for _, n := range list {
		if n.Text != "" {
			notes = append(notes, note{n.At, n.Text})
		}
	}
	return notes
}

// Export returns a zip of what was found: a file for each event and each held request, and one for other notes.
// Secrets are hidden as they are from a viewer. The caller closes it.
func (s *Service) Export(ctx context.Context, found Found) (*memory.Spooled, error) {
	spooled, err := memory.SpoolFrom(s.Store.Dir(), func(to io.Writer) error {
		archive := zip.NewWriter(to)
		return errors.Join(s.writeFiles(ctx, archive, found), archive.Close())
	})
	if err == nil {
		audit.Record(ctx, s.Store, store.AuditEntry{Kind: store.AuditExport, Action: "Exported one person’s data",
			Detail: wording.Count(int64(len(found.Events)), "event")})
	}
	return spooled, err
}

func (s *Service) writeFiles(ctx context.Context, archive *zip.Writer, found Found) error {
	file := func(name string, at time.Time, write func(io.Writer) error) error {
		defer memory.Release(ctx)
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: at})
		if err != nil {
			return err
		}
		return write(w)
	}
	for _, item := range found.Events {
		name := "events/" + item.CreatedAt.Format("2006-01-02-") + item.ID + ".json"
		if err := file(name, item.CreatedAt, func(w io.Writer) error { return s.writeEvent(ctx, w, item) }); err != nil {
			return err
		}
	}
	for _, held := range found.Held {
		name := fmt.Sprintf("held-requests/%d.txt", held.ID)
		if err := file(name, held.At, func(w io.Writer) error { return s.writeHeld(ctx, w, held) }); err != nil {
			return err
		}
	}
	return file("other-notes.json", s.Store.Clock.Now(), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(notesOf(found.OtherNotes()))
	})
}

func (s *Service) writeEvent(ctx context.Context, w io.Writer, item Item) error {
	notes, notesErr := s.Store.Notes(ctx, []int64{item.Seq})
	forwards, _, forwardsErr := s.Forwarder.Reports(ctx, item.Event)
	message, err := s.Forwarder.Message(ctx, forward.Reader{Address: s.Address}, item.Event)
	more, encodeErr := json.Marshal(about{notesOf(notes[item.Seq]), forwards})
	if err := errors.Join(notesErr, forwardsErr, err, encodeErr); err != nil {
		return err
	}
	return message.With(more).WriteFor(w, nil)
}

func (s *Service) writeHeld(ctx context.Context, w io.Writer, held store.Held) error {
	request, err := s.Store.HeldRequest(ctx, held.SourceID, held.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	body := request.Read()
	body.SecretKeys = s.Store.SecretKeys(held.SourceID, "")
	text, _ := redact.Show(body, 4*memory.Large)
	_, err = io.WriteString(w, text)
	return err
}
