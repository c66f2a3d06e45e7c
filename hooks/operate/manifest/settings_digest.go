package manifest

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strings"

	destinationkind "onceover/hooks/deliver/kind"
	"onceover/hooks/insight/digest"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

func (in *inventory) savedDigest(ctx context.Context) (settingValues, error) {
	d, err := in.Store.Digest(ctx)
	if err != nil {
		return nil, err
	}
	return in.digestValues(d)
}

func (in *inventory) digestValues(d store.Digest) (settingValues, error) {
	addresses, _ := url.PathUnescape(strings.TrimPrefix(d.Mailto, "mailto:")) // it was escaped when it was saved
	values := settingValues{
		"digest.destination": "",
		"digest.addresses":   strings.ReplaceAll(addresses, ",", listSeparator),
		"digest.at":          fmt.Sprintf("%02d:%02d", d.Minute/60, d.Minute%60),
		"digest.zone":        d.Zone,
	}
	destination, err := in.App.FindFirstRecordByData("destinations", "id", d.DestinationID)
	if err == nil {
		values["digest.destination"] = destination.GetString("slug")
	}
	return values, record.IgnoreNoRows(err)
}

func (s *settingsRun) saveDigest(ctx context.Context) error {
	if !s.has(digestGroup) {
		return nil
	}
	addresses := s.wanted["digest.addresses"]
	asked := digest.Settings{ByMail: addresses != "", Addresses: addresses,
		At: s.wanted["digest.at"], Zone: s.wanted["digest.zone"]}
	d, err := asked.Parse()
	if field, message, refused := record.Problem(err); refused {
		s.refuseAt(pathOf(field), pathOf(field)+": "+message)
		return nil
	}
	if d.DestinationID, err = s.digestDestination(); err != nil {
		return err
	}
	normalised, err := s.digestValues(d)
	maps.Copy(s.wanted, normalised)
	if err != nil || !s.wanted.differ(s.before, digestGroup) {
		return err
	}
	return s.Digests.SaveIn(ctx, s.App, d)
}

// digestDestination looks in the transaction, since the same file may add or delete the destination.
func (s *settingsRun) digestDestination() (id string, _ error) {
	const path = "digest.destination"
	slug := strings.ToLower(s.wanted[path])
	if slug == "" {
		return "", nil
	}
	destination, err := s.App.FindFirstRecordByData("destinations", "slug", slug)
	v, _ := s.section.at(path)
	switch {
	case record.IgnoreNoRows(err) != nil:
		return "", err
	case s.wanted["digest.addresses"] != "":
		s.refuseAt(path, "the digest takes a destination or addresses, and not both")
	case err != nil:
		s.refuseAt(path, path+": there is no destination "+quoted(v.text))
	case !destinationkind.Of(destination.GetString("format")).IsChat():
		s.refuseAt(path, path+": "+quoted(v.text)+" takes neither chat messages nor e-mail")
	default:
		return destination.Id, nil
	}
	return "", nil
}
