package preset_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
)

// ruled is a request that a sender without a preset signed, and the rules that express it.
type ruled struct {
	options preset.Options
	secret  string
	request preset.Request
}

func ruledRequests() map[string]ruled {
	const body = `{"id":"e1","n":5}`
	b64, seconds, date := base64.StdEncoding.EncodeToString, fmt.Sprint(now.Unix()), now.Format(time.RFC3339)
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	return map[string]ruled{
		"a time among several signatures": {
			preset.Options{Check: "hmac", Header: "X-Sig", Separator: ",", Prefix: "v1=", TimePrefix: "t=", SignedText: "{time}.{body}"}, secret,
			request(body, fmt.Sprintf("X-Sig: t=%s, v1=00, v1=%x", seconds, hmacOf(secret, seconds+"."+body))),
		},
		"a date in its own header": {
			preset.Options{Check: "hmac", Header: "X-Sig", Encoding: "base64", TimeHeader: "X-Time", TimeFormat: "rfc3339", SignedText: "{time}{body}"}, secret,
			request(body, "X-Time: "+date, "X-Sig: "+b64(hmacOf(secret, date+body))),
		},
		"the URL, under a hex key": {
			preset.Options{Check: "hmac", Header: "X-Sig", KeyEncoding: "hex", SignedText: "{url}{body}"}, "6b6579",
			request(body, fmt.Sprintf("X-Sig: %x", hmacOf("key", publicURL+body))),
		},
		"Ed25519": {
			preset.Options{Check: "ed25519", Header: "X-Sig", TimeHeader: "X-Time", SignedText: "{time}{body}"}, hex.EncodeToString(private[32:]),
			request(body, "X-Time: "+seconds, fmt.Sprintf("X-Sig: %x", ed25519.Sign(private, []byte(seconds+body)))),
		},
		"unusual: headers and method": {
			preset.Options{Check: "hmac", Header: "X-Sig", KeyEncoding: "base64", SignedText: "{method} {path}\n{header:X-Nonce}\n{body}"}, "a2V5",
			request(body, "X-Nonce: n", fmt.Sprintf("X-Sig: %x", hmacOf("key", "POST /webhook/shop\nn\n"+body))),
		},
		"unusual: fields of the body": {
			preset.Options{Check: "hmac", SignaturePath: "proof.mac", TimePath: "proof.at", SignedText: "{time}:{field:id}:{field:n}:{field:absent}"}, secret,
			request(fmt.Sprintf(`{"id":"e1","n":5,"proof":{"at":%s,"mac":"%x"}}`, seconds, hmacOf(secret, seconds+":e1:5:"))),
		},
	}
}

func TestCustomVerifiesAndSignsWhatSendersDo(t *testing.T) {
	for name, c := range ruledRequests() {
		t.Run(name, func(t *testing.T) {
			s := customSource(t, c.options)
			s.settings.Secrets = []string{c.secret}
			equal(t, "CheckSecret", s.With(c.options).CheckSecret(c.secret), nil)
			s.accept(t, c.request)

			changed := c.request
			changed.Body = []byte(strings.Replace(string(changed.Body), `"n":5`, `"n":6`, 1))
			s.refuse(t, changed, 401, preset.KindSignature, "does not match")

			late := c.request
			late.Now = now.Add(6 * time.Minute)
			if strings.Contains(c.options.SignedText, "{time}") {
				s.refuse(t, late, 401, preset.KindTimestamp, "6m0s old")
				for _, s.settings.Options.Tolerance = range []string{"10m", "off"} {
					s.accept(t, late)
				}
			}

			app := customSource(t, c.options)
			signing, verifying := app.ExampleSecrets(c.options)
			app.key, app.settings.Secrets = signing, []string{verifying}
			app.accept(t, app.signOwn(t, late))
			app.accept(t, app.signOwn(t, request(`{"id":"e2"}`)))
		})
	}
}

func TestRecognise(t *testing.T) {
	for name, c := range ruledRequests() {
		if strings.HasPrefix(name, "unusual") {
			continue
		}
		c.request.Now = now.Add(24 * time.Hour)
		matches := preset.Recognise(c.request, c.secret)
		if len(matches) != 1 || fmt.Sprint(matches[0].Options) != fmt.Sprint(c.options) {
			t.Errorf("%s: got %+v", name, matches)
		}
		equal(t, "matches under another secret", len(preset.Recognise(c.request, otherSecret)), 0)
	}
	eachPreset(t, func(t *testing.T, s source, e example) {
		matches := preset.Recognise(s.sign(e.request("1", "0")), s.settings.Secrets[0])
		equal(t, "found", slices.ContainsFunc(matches, func(m preset.Match) bool { return m.Preset == s.Preset }), true)
	})
}

func TestARefusalSaysWhenOnlyARuleIsWrong(t *testing.T) {
	const key = "6b6579"
	s := customSource(t, preset.Options{Check: "hmac", Header: "X-Sig"})
	s.settings.Secrets = []string{key}
	for value, mention := range map[string]string{
		base64.StdEncoding.EncodeToString(hmacOf(key, "{}")): `set the encoding to "base64"`,
		fmt.Sprintf("sha256=%x", hmacOf(key, "{}")):          `set the prefix to "sha256="`,
		fmt.Sprintf("%x", hmacOf("key", "{}")):               `set the key encoding to "hex"`,
		fmt.Sprintf("sha256=%x", hmacOf("other", "{}")):      "paste the sender's secret",
	} {
		s.refuse(t, request("{}", "X-Sig: "+value), 401, preset.KindSignature, mention)
	}
	s.settings.Options.Algorithm = "sha1"
	s.refuse(t, request("{}", fmt.Sprintf("X-Sig: %x", hmacOf(key, "{}"))), 401, preset.KindSignature, `set the algorithm to "sha256"`)
}

func TestAHashLeavesOutNamedFields(t *testing.T) {
	s := customSource(t, preset.Options{HashIgnore: []string{"sent", "meta.try"}})
	event := func(body string) inbound.Event { return s.event(t, s.signed(body)) }
	first, retry := event(`{"a":[1,2],"meta":{"shop":1},"sent":1}`), event(`{"sent":{"at":2},"meta":{"try":2,"shop":1},"a":[1,2]}`)
	equal(t, "the retry's id", retry.ID, first.ID)
	equal(t, "the retry's fingerprint", retry.Fingerprint, first.Fingerprint)
	for _, other := range []string{`{"a":[2,1],"meta":{"shop":1}}`, `{"a":[1,"2"],"meta":{"shop":1}}`, `{"a":[1,2],"meta":{"shop":2}}`, `{"a":[1,2],"meta":{"shop":1,"sent":1}}`} {
		equal(t, "merges with "+other, event(other).ID == first.ID, false)
	}
}

func TestCustomMethodsProbesAndAnswers(t *testing.T) {
	s := customSource(t, preset.Options{Methods: []string{"PUT"}, AnswerStatus: 202, AnswerType: "text/xml", AnswerBody: "<Ack>true</Ack>"})
	by := func(method string, r preset.Request) preset.Request { r.Method = method; return r }
	result := s.accept(t, by(http.MethodPut, s.signed(`{}`)))
	equal(t, "answer", fmt.Sprint(len(result.Events), result.Reply.Status, string(result.Reply.Body)), "1 202<Ack>true</Ack>")
	s.refuse(t, by(http.MethodDelete, s.signed(`{}`)), 405, preset.KindMethod, "DELETE")
	result = s.accept(t, by(http.MethodHead, request("")))
	equal(t, "HEAD", fmt.Sprint(len(result.Events), result.Reply.Status), "0 200")
}

func TestAChallengeIsEchoedAsInertText(t *testing.T) {
	s := customSource(t, preset.Options{ChallengeQuery: "check", ChallengePath: "challenge"})
	byGet := request("")
	byGet.Method, byGet.URL.RawQuery = http.MethodGet, "check=%3Cscript%3E"
	result := s.accept(t, byGet)
	equal(t, "echo", fmt.Sprint(len(result.Events), string(result.Reply.Body), result.Reply.Header), "0<script>map[Content-Type:[text/plain; charset=utf-8] X-Content-Type-Options:[nosniff]]")
	s.refuse(t, request(`{"challenge":"`+strings.Repeat("x", 3000)+`"}`), 400, preset.KindLimit, "longer")

	s.settings.Options.ChallengeKey = "answer"
	equal(t, "as JSON", string(s.accept(t, request(`{"challenge":"<b>"}`)).Reply.Body), `{"answer":"\u003cb\u003e"}`)

	const event = `{"type":"won","challenge":"Autumn run","user":7,"km":10}`
	equal(t, "events of a real request", len(s.accept(t, s.signed(event)).Events), 1)
	equal(t, "events of a stranger's", len(s.accept(t, request(event)).Events), 0)
}

func TestABatchPathThatMatchesNothingIsFlagged(t *testing.T) {
	s := customSource(t, preset.Options{BatchPath: "events"})
	equal(t, "flag", s.event(t, s.signed(`{"updates":[1,2]}`)).Flag, preset.FlagNoBatch)
	equal(t, "flag of an item", s.event(t, s.signed(`{"events":[{}]}`)).Flag, "")
}

func TestFurtherSecretKeysStayOutOfTheLine(t *testing.T) {
	const body = `{"type":"door.opened","code_word":"quince-41"}`
	s := customSource(t, preset.Options{})
	equal(t, "shown without the option", strings.Contains(s.event(t, s.signed(body)).Summary, "quince"), true)
	s.settings.Options.SecretKeys = []string{"code_word"}
	equal(t, "shown", strings.Contains(s.event(t, s.signed(body)).Summary, "quince"), false)
}

func TestWindow(t *testing.T) {
	for dedupe, want := range map[string]time.Duration{"": preset.Forever, "off": 0, "10m": 10 * time.Minute} {
		s := customSource(t, preset.Options{Dedupe: dedupe})
		equal(t, "Window", s.Window(s.settings.Options), want)
		equal(t, "the result's", s.accept(t, s.signed(`{}`)).Window, want)
	}
}

func TestAnOptionErrorNamesItsOption(t *testing.T) {
	for _, c := range []struct {
		option string
		o      preset.Options
	}{
		{"dedupe", preset.Options{Dedupe: "2d"}}, {"dedupe", preset.Options{Dedupe: "-1m"}},
		{"id_paths", preset.Options{IDPaths: []string{"parcel.id status"}}},
		{"id_paths", preset.Options{IDPaths: []string{"a.pin"}, SecretKeys: []string{"pin"}}},
		{"methods", preset.Options{Methods: []string{"HEAD"}}}, {"secret_keys", preset.Options{SecretKeys: []string{"a.b"}}},
		{"answer_type", preset.Options{AnswerType: "text/html"}}, {"answer_status", preset.Options{AnswerStatus: 302}},
		{"signed_text", preset.Options{Check: "hmac", Header: "S", SignedText: "{bdy}"}},
		{"signed_text", preset.Options{Check: "hmac", Header: "S", SignedText: "constant"}},
		{"signed_text", preset.Options{Check: "hmac", Header: "S", TimeHeader: "T"}},
		{"signed_text", preset.Options{Check: "hmac", SignaturePath: "mac"}},
		{"time_header", preset.Options{Check: "hmac", Header: "S", SignedText: "{time}{body}"}},
	} {
		if err, ok := errors.AsType[*preset.OptionError](newSource(t, "custom").CheckOptions(c.o)); !ok || err.Option != c.option {
			t.Errorf("got %+v, want an error in %s", err, c.option)
		}
	}
}
