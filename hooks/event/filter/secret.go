package filter

import (
	"encoding/base64"
	"errors"
	"strings"
)

// SigningKey returns the bytes that a destination's secret stands for: what
// follows whsec_ is base64, and any other secret is its own key.
func SigningKey(secret string) ([]byte, error) {
	encoded, ok := strings.CutPrefix(secret, "whsec_")
	if !ok {
		return []byte(secret), nil
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil || len(key) == 0 {
		return nil, errors.New("what follows whsec_ is not base64")
	}
	return key, nil
}
