package preset

import (
	"crypto/ed25519"
	"errors"
	"strings"
)

// standard is the scheme of Standard Webhooks, under its own header names or Svix's.
type standard struct {
	// plainKey is true for a sender whose key is the secret's text, not decoded.
	plainKey bool
}

// The id that is verified and the id that is stored both come from standardID, so they cannot differ.
var (
	standardID        = inHeader("webhook-id", "svix-id")
	standardTime      = inHeader("webhook-timestamp", "svix-timestamp")
	standardSignature = inHeader("webhook-signature", "svix-signature")
)

// under returns the signature that this secret makes or checks, and the secret without its prefix.
func (s standard) under(secret string) (signature, string) {
	scheme := signature{
		in: standardSignature, prefix: "v1,", separator: " ", text: "{id}.{time}.{body}",
		encoding: asBase64, id: standardID, time: standardTime,
	}
	if s.plainKey {
		return scheme, secret
	}
	if strings.HasPrefix(secret, "whpk_") || strings.HasPrefix(secret, "whsk_") {
		scheme.prefix, scheme.algorithm = "v1a,", ed25519Key
		return scheme, secret[len("whpk_"):]
	}
	// Supabase writes the version before the secret.
	scheme.key = asBase64
	return scheme, strings.TrimPrefix(strings.TrimPrefix(secret, "v1,"), "whsec_")
}

func (s standard) verify(r Request, o Options, secret string) *Refusal {
	scheme, key := s.under(secret)
	refusal := scheme.verify(r, o, key)
	if refusal == nil || refusal.Kind != KindSignature || s.plainKey || scheme.isPublic() {
		return refusal
	}
	// Polar's older secrets look like any other, and are not decoded.
	return standard{plainKey: true}.verify(r, o, secret)
}

// signsPlainly reports whether a secret is one that is not decoded: by its form, or because it signed r that way.
func (s standard) signsPlainly(r Request, secret string) bool {
	if scheme, key := s.under(secret); !strings.HasPrefix(secret, "wh") && scheme.checkSecret(key) != nil {
		return true
	}
	refusal := standard{plainKey: true}.verify(r, Options{}, secret)
	return refusal == nil || refusal.Kind == KindTimestamp
}

// sign uses each family of names that the request had, or else the standard's own.
func (s standard) sign(r *Request, o Options, secret string) error {
	s.plainKey = s.plainKey || s.signsPlainly(*r, secret)
	scheme, key := s.under(secret)
	if seed, _ := decode(asBase64, key); strings.HasPrefix(secret, "whsk_") && len(seed) == ed25519.SeedSize {
		key = encode(asBase64, ed25519.NewKeyFromSeed(seed))
	}
	it := r.fields()
	id := standardID.text(it)
	var families []int
	for i := range standardID {
		if (field{standardID[i], standardTime[i], standardSignature[i]}).text(it) != "" {
			families = append(families, i)
		}
	}
	if len(families) == 0 {
		families = []int{0}
	}
	for _, i := range families {
		scheme.id = standardID[i : i+1]
		scheme.time = standardTime[i : i+1]
		scheme.in = standardSignature[i : i+1]
		if id != "" {
			r.Header.Set(standardID[i].name, id)
		}
		if err := scheme.sign(r, o, key); err != nil {
			return err
		}
	}
	return nil
}

func (standard) carriers() field { return standardSignature }

func (standard) String() string { return "Standard Webhooks" }

func (s standard) checkSecret(secret string) error {
	scheme, key := s.under(secret)
	switch err := scheme.checkSecret(key); {
	case s.plainKey:
		return err
	case strings.HasPrefix(secret, "whsk_"):
		return errors.New("this is the sender's private key; paste the public key, which starts with whpk_")
	case err != nil && scheme.isPublic():
		return errors.New("this is not a whole Ed25519 public key; copy all of it, starting with whpk_")
	case err != nil && !strings.HasPrefix(secret, "whsec_"):
		return checkOneLine(secret)
	case err != nil:
		return errors.New("the secret is not base64; copy all of it, starting with whsec_ or whpk_")
	}
	return nil
}

func (standard) newSecrets() (signing, verifying string) {
	secret, _ := signature{key: asBase64}.newSecrets()
	return "whsec_" + secret, "whsec_" + secret
}
