package preset

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" // Some senders sign with HMAC-SHA1.
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
)

// The algorithms of a [signature]. With the last two, the source's secret is a public key.
const (
	hmacSHA256 = "sha256"
	hmacSHA1   = "sha1"
	hmacSHA512 = "sha512"
	ed25519Key = "ed25519"
	ecdsaKey   = "ecdsa"
)

// The encodings of a signature or a key.
const (
	asText      = "text"
	asHex       = "hex"
	asBase64    = "base64"
	asBase64URL = "base64url"
)

// decode reads hex unless told otherwise, and base64 with or without padding.
func decode(encoding, text string) ([]byte, error) {
	switch encoding {
	case asBase64:
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	case asBase64URL:
		return base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	}
	return hex.DecodeString(text)
}

func encode(encoding string, data []byte) string {
	switch encoding {
	case asBase64:
		return base64.StdEncoding.EncodeToString(data)
	case asBase64URL:
		return base64.RawURLEncoding.EncodeToString(data)
	}
	return hex.EncodeToString(data)
}

// matches compares in constant time.
func matches(signature, encoding string, want []byte) bool {
	given, err := decode(encoding, signature)
	return err == nil && hmac.Equal(given, want)
}

func newMAC(algorithm string, key []byte) hash.Hash {
	switch algorithm {
	case hmacSHA1:
		return hmac.New(sha1.New, key)
	case hmacSHA512:
		return hmac.New(sha512.New, key)
	}
	return hmac.New(sha256.New, key)
}

// mac signs prefix followed by body.
func mac(algorithm, key, prefix string, body []byte) []byte {
	h := newMAC(algorithm, []byte(key))
	h.Write([]byte(prefix))
	h.Write(body)
	return h.Sum(nil)
}

func (s signature) isPublic() bool { return s.algorithm == ed25519Key || s.algorithm == ecdsaKey }

// keyBytes decodes a secret. A public or private key may have PEM's first and last lines.
func (s signature) keyBytes(secret string) ([]byte, error) {
	if s.keyOf != nil {
		secret = s.keyOf(secret)
	}
	encoding := s.key
	if s.isPublic() {
		if block, _ := pem.Decode([]byte(secret)); block != nil {
			return block.Bytes, nil
		}
		// A form's field joins PEM's lines.
		secret = strings.TrimSuffix(strings.TrimPrefix(secret, "-----BEGIN PUBLIC KEY-----"), "-----END PUBLIC KEY-----")
		secret = strings.Join(strings.Fields(secret), "")
		encoding = asBase64
		if key, err := hex.DecodeString(secret); err == nil {
			return key, nil
		}
	}
	if encoding == "" || encoding == asText {
		return []byte(secret), nil
	}
	key, err := decode(encoding, secret)
	if err != nil || len(key) == 0 {
		return nil, fmt.Errorf("the secret is not %s; copy all of it", encoding)
	}
	return key, nil
}

// verifier returns a test of signatures over the text that write gives.
func (s signature) verifier(secret string, write func(io.Writer)) (func(signature []byte) bool, error) {
	key, err := s.keyBytes(secret)
	if !s.isPublic() {
		if err != nil {
			return nil, err
		}
		h := newMAC(s.algorithm, key)
		write(h)
		want := h.Sum(nil)
		return func(signature []byte) bool { return hmac.Equal(signature, want) }, nil
	}
	parsed, _ := x509.ParsePKIXPublicKey(key) // On an error it is nil, which is no key either.
	if len(key) == ed25519.PublicKeySize {
		parsed = ed25519.PublicKey(key)
	}
	if public, ok := parsed.(ed25519.PublicKey); ok && s.algorithm == ed25519Key {
		var text bytes.Buffer
		write(&text)
		return func(signature []byte) bool { return ed25519.Verify(public, text.Bytes(), signature) }, nil
	}
	if public, ok := parsed.(*ecdsa.PublicKey); ok && s.algorithm == ecdsaKey {
		h := sha256.New()
		write(h)
		return func(signature []byte) bool { return ecdsa.VerifyASN1(public, h.Sum(nil), signature) }, nil
	}
	return nil, errors.New("this is not a public key; paste all of the key that the sender gives for verifying, and not an API key")
}

// compute signs the text that write gives.
func (s signature) compute(secret string, write func(io.Writer)) ([]byte, error) {
	key, err := s.keyBytes(secret)
	if err != nil {
		return nil, ErrCannotSign
	}
	if !s.isPublic() {
		h := newMAC(s.algorithm, key)
		write(h)
		return h.Sum(nil), nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(key) // On an error it is nil, which is no key either.
	if private, err := x509.ParseECPrivateKey(key); err == nil {
		parsed = private
	} else if len(key) == ed25519.PrivateKeySize {
		parsed = ed25519.PrivateKey(key)
	}
	if private, ok := parsed.(ed25519.PrivateKey); ok && s.algorithm == ed25519Key {
		var text bytes.Buffer
		write(&text)
		return ed25519.Sign(private, text.Bytes()), nil
	}
	if private, ok := parsed.(*ecdsa.PrivateKey); ok && s.algorithm == ecdsaKey {
		h := sha256.New()
		write(h)
		return ecdsa.SignASN1(rand.Reader, private, h.Sum(nil))
	}
	return nil, ErrCannotSign
}

func (s signature) checkSecret(secret string) error {
	if _, err := s.verifier(secret, func(io.Writer) {}); err != nil || s.isPublic() {
		return err
	}
	return checkOneLine(secret)
}

// The errors below are those of the system's randomness, which never fails.
func (s signature) newSecrets() (signing, verifying string) {
	switch s.algorithm {
	case ed25519Key:
		public, private, _ := ed25519.GenerateKey(nil)
		return encode(asHex, private), encode(asHex, public)
	case ecdsaKey:
		key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		private, _ := x509.MarshalECPrivateKey(key)
		public, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
		return encode(asBase64, private), encode(asBase64, public)
	}
	secret := rand.Text()
	if s.key != "" && s.key != asText {
		secret = encode(s.key, []byte(secret))
	}
	return secret, secret
}

func newSecrets(s scheme) (signing, verifying string) {
	if keyed, ok := s.(keyedScheme); ok {
		return keyed.newSecrets()
	}
	return signature{}.newSecrets()
}
