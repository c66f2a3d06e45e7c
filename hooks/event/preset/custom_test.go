package preset_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/http"
	"strings"
	"testing"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
)

func customSource(t *testing.T, o preset.Options) source {
	t.Helper()
	s := newSource(t, "custom")
	s.settings.Options = o
	equal(t, "CheckOptions", s.CheckOptions(o), nil)
	return s
}

func TestCustomID(t *testing.T) {
	s := customSource(t, preset.Options{IDHeaders: []string{"x-shop"}, IDPaths: []string{"a", `b\.c.0`}, TypeHeader: "X-Kind"})
	event := func(body string) inbound.Event { return s.event(t, s.signed(body, "X-Shop: s", "X-Kind: sale")) }
	equal(t, "joined", event(`{"a":1,"b.c":[true]}`).ID, "s|1|true")
	equal(t, "type", event(`{}`).Type, "sale")
	equal(t, "a part missing", event(`{"a":1}`).Flag, preset.FlagNoID)

	seen, long := map[string]bool{}, strings.Repeat("x", 600)
	for _, parts := range [][2]string{
		{"x|y", "z"}, {"x", "y|z"}, {`x\\`, "y|z"}, {`x|y\\`, "z"}, {long, "1"}, {long, "2"}, {`\ud800`, "z"}, {`\ud801`, "z"}, {`\u0000`, "z"},
	} {
		id := event(`{"a":"` + parts[0] + `","b.c":["` + parts[1] + `"]}`).ID
		equal(t, "already seen: "+id, seen[id], false)
		seen[id] = true
	}
}

func TestAnIDThatNamesTheObjectShowsInTheFingerprint(t *testing.T) {
	s := customSource(t, preset.Options{IDPaths: []string{"data.id"}})
	trial, paid := s.event(t, s.signed(`{"data":{"id":5,"plan":"trial"}}`)), s.event(t, s.signed(`{"data":{"id":5,"plan":"paid"}}`))
	equal(t, "id", paid.ID, trial.ID)
	equal(t, "same fingerprint", paid.Fingerprint == trial.Fingerprint, false)
}

func TestCustomHashCoversTheType(t *testing.T) {
	s := customSource(t, preset.Options{TypeHeader: "X-Kind"})
	equal(t, "same id", s.event(t, s.signed(`{}`, "X-Kind: a")).ID == s.event(t, s.signed(`{}`, "X-Kind: b")).ID, false)
}

func TestCustomBatch(t *testing.T) {
	for path, body := range map[string]string{".": `[{"n":1},{"n":2,"k":"sale"}]`, "x.list": `{"x":{"list":[{"n":1},{"n":2,"k":"sale"}]}}`} {
		s := customSource(t, preset.Options{BatchPath: path, IDPaths: []string{"n"}, TypePath: "k"})
		events := s.accept(t, s.signed(body)).Events
		equal(t, "the second item", events[1].ID+" "+events[1].Type+" "+string(events[1].Body), `2 sale {"n":2,"k":"sale"}`)
		equal(t, "a body that is no batch", s.event(t, s.signed(`{"n":3}`)).ID, "3")
	}
	s := customSource(t, preset.Options{BatchPath: "."})
	s.refuse(t, s.signed(batchOf(10_001)), http.StatusRequestEntityTooLarge, preset.KindLimit, "10,000")
}

func TestCustomHMAC(t *testing.T) {
	for algorithm, newHash := range map[string]func() hash.Hash{"": sha256.New, "sha1": sha1.New, "sha512": sha512.New} {
		for encoding, encode := range map[string]func([]byte) string{
			"": hex.EncodeToString, "base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
		} {
			s := customSource(t, preset.Options{Check: "hmac", Header: "X-Sig", Algorithm: algorithm, Encoding: encoding, Prefix: "v="})
			mac := hmac.New(newHash, []byte(secret))
			mac.Write([]byte(`{}`))
			signature := encode(mac.Sum(nil))
			s.accept(t, request(`{}`, "X-Sig: v="+signature))
			s.refuse(t, request(`{ }`, "X-Sig: v="+signature), 401, preset.KindSignature, "does not match")
			s.refuse(t, request(`{}`, "X-Sig: "+signature), 401, preset.KindSignature, `set the prefix to ""`)
			s.refuse(t, request(`{ }`, "X-Sig: "+signature), 401, preset.KindSignature, `start with "v="`)
		}
	}
}

func TestCustomToken(t *testing.T) {
	s := customSource(t, preset.Options{Check: "token", Header: "x-request-id", Prefix: "Key"})
	equal(t, "kept headers", s.accept(t, request(`{}`, "X-Request-Id: Key "+secret)).Head.Headers, "X-Request-Id: (dropped)\n")
	s.refuse(t, request(`{}`, "X-Request-Id: Key "+otherSecret), 401, preset.KindToken, "wrong")
	s.settings.Secrets = nil
	s.refuse(t, request(`{}`), 401, preset.KindNoSecret, "no secret")
}

func TestCheckOptions(t *testing.T) {
	for mention, o := range map[string]preset.Options{
		`check "digest"`:  {Check: "digest"},
		`algorithm "md5"`: {Algorithm: "md5"},
		`encoding "b32"`:  {Encoding: "b32"},
		"carries the sig": {Check: "hmac"},
		"header's name":   {IDHeaders: []string{"X-Id:"}},
		"credential":      {IDHeaders: []string{"authorization"}},
		"names a secret":  {TypePath: "auth.token"},
		"the same id":     {BatchPath: ".", IDHeaders: []string{"X-Id"}},
		"empty":           {IDPaths: []string{""}},
		`"$.id" is not`:   {IDPaths: []string{"$.id"}},
		`"a..b" is not`:   {TypePath: "a..b"},
		`"a.#.b" is not`:  {BatchPath: "a.#.b"},
	} {
		if err := newSource(t, "custom").CheckOptions(o); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%+v: got %v, want %q", o, err, mention)
		}
	}
}
