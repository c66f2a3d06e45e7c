package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// bucketStream is the name that NATS gives the stream behind the bucket.
	bucketStream = "KV_" + bucketName
	// bucketBytes is what each broker reserves for the bucket.
	bucketBytes = 4 * maxMessage
)

// sourceList is the bucket's one value, so an edge never sees half of a change.
type sourceList struct {
	Version int          `json:"version"`
	Sources []edgeSource `json:"sources"`
}

// edgeSource is what an edge needs to verify a request.
type edgeSource struct {
	ID                    string    `json:"id"`
	Slug                  string    `json:"slug"`
	Preset                string    `json:"preset"`
	Secret                string    `json:"secret,omitempty"`
	PreviousSecret        string    `json:"previous_secret,omitempty"`
	PreviousSecretExpires time.Time `json:"previous_secret_expires_at,omitzero"`
	Options               string    `json:"options"`
	Archived              bool      `json:"archived,omitempty"`
	LocalOnly             bool      `json:"local_only,omitempty"`
	Answered              bool      `json:"answered,omitempty"`
	MaxPerMinute          int       `json:"max_per_minute,omitempty"`
	Wordings              []wording `json:"wordings,omitempty"`
}

// wording is an active wording.
type wording struct {
	Type     string `json:"type"`
	Template string `json:"template"`
}

func edgeSourceOf(row store.Source) edgeSource {
	s := edgeSource{
		ID: row.ID, Slug: row.Slug, Preset: row.PresetName, Options: row.Options,
		Secret: row.Secret, PreviousSecret: row.PreviousSecret, PreviousSecretExpires: row.PreviousSecretExpires,
		Archived: row.Archived, LocalOnly: row.LocalOnly, MaxPerMinute: row.MaxPerMinute, Answered: row.Answered,
	}
	for _, w := range row.Wordings {
		s.Wordings = append(s.Wordings, wording{w.Type, w.Template})
	}
	return s
}

func (s edgeSource) row() store.Source {
	row := store.Source{
		ID: s.ID, Slug: s.Slug, PresetName: s.Preset, Options: s.Options,
		Secret: s.Secret, PreviousSecret: s.PreviousSecret, PreviousSecretExpires: s.PreviousSecretExpires,
		Archived: s.Archived, LocalOnly: s.LocalOnly, MaxPerMinute: s.MaxPerMinute, Answered: s.Answered,
	}
	for _, w := range s.Wordings {
		row.Wordings = append(row.Wordings, store.Wording{Type: w.Type, Template: w.Template})
	}
	return row
}

// publishSources makes the bucket hold the sources, and tells edges of a change.
func publishSources(ctx context.Context, js jetstream.JetStream, sources []*source.Source, replicas int) error {
	value := encodeSources(sources)
	bucket, err := js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = createBucket(ctx, js, replicas)
	}
	if err != nil {
		return err
	}
	if entry, err := bucket.Get(ctx, sourcesKey); err != nil || !bytes.Equal(entry.Value(), value) {
		if _, err := bucket.Put(ctx, sourcesKey, value); err != nil {
			return err
		}
		_ = js.Conn().Publish(changedSubject, nil) // edges also poll
	}
	stream, err := js.Stream(ctx, bucketStream)
	if err != nil {
		return err
	}
	if config := stream.CachedInfo().Config; config.Replicas != replicas {
		config.Replicas = replicas
		_, err = js.UpdateStream(ctx, config)
	}
	return err
}

// createBucket makes the stream that a bucket is. The client's CreateKeyValue
// insists on a duplicate window of two minutes, which a broker may not allow.
func createBucket(ctx context.Context, js jetstream.JetStream, replicas int) (jetstream.KeyValue, error) {
	if _, err := js.CreateStream(ctx, jetstream.StreamConfig{
		Name: bucketStream, Description: "Onceover's sources and their secrets, for its edges",
		Subjects: []string{"$KV." + bucketName + ".>"}, MaxMsgsPerSubject: 1, MaxBytes: bucketBytes, Replicas: replicas,
		Discard: jetstream.DiscardNew, AllowRollup: true, DenyDelete: true, AllowDirect: true,
	}); err != nil {
		return nil, err
	}
	return js.KeyValue(ctx, bucketName)
}

// sourcesReader keeps an edge's sources current. When it cannot, they stay as they were.
type sourcesReader struct {
	into    *source.Set
	applied jetstream.KeyValueEntry
}

func (r *sourcesReader) read(ctx context.Context, js jetstream.JetStream) error {
	bucket, err := js.KeyValue(ctx, bucketName)
	if err != nil {
		return err
	}
	entry, err := bucket.Get(ctx, sourcesKey)
	if err != nil {
		return err
	}
	// A replica that lags may answer. A new bucket starts its revisions again, but later.
	if r.applied != nil && entry.Revision() <= r.applied.Revision() && !entry.Created().After(r.applied.Created()) {
		return nil
	}
	r.applied = entry
	return decodeSources(entry.Value(), r.into)
}

func encodeSources(sources []*source.Source) []byte {
	list := sourceList{Version: version}
	for _, s := range sources {
		list.Sources = append(list.Sources, edgeSourceOf(s.Source))
	}
	value, _ := json.Marshal(list) // texts, numbers and stored times always encode
	return value
}

func decodeSources(value []byte, into *source.Set) error {
	var list sourceList
	if err := json.Unmarshal(value, &list); err != nil || list.Version != version {
		err = fmt.Errorf("the sources are not in format %d; run the main node's release on this edge", version)
		slog.Error("could not read the sources", "error", err)
		return err
	}
	rows := make([]store.Source, len(list.Sources))
	for i, s := range list.Sources {
		rows[i] = s.row()
	}
	if err := into.Replace(rows); err != nil {
		slog.Error("a source is left out; run the main node's release on this edge", "error", err)
	}
	return nil
}
