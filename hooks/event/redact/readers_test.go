package redact_test

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"testing"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
)

// hush is the part of every secret here that no reader may show. It is joined to
// its prefixes at run time, so that no scanner takes this file for a leak.
const hush = "hush4Xq7hush9Zk2hush"

// readers returns what each reader of a payload makes of a body.
func readers(text string) map[string]string {
	b, usual := body(text), wording.Usual()
	line := usual.Line("", payload.Index(b.Doc.Get("")))
	page, _ := redact.Show(b, 10_000)
	key, rest := usual.Facts(b.Doc)
	var indexed []string
	for field := range redact.Fields(b.Doc) {
		indexed = append(indexed, strings.Join(field.Path, "."), field.Value)
	}
	if !b.Readable {
		indexed = []string{redact.Text(b.Bytes, 10_000)}
	}
	shown := map[string]string{
		"line": line, "page": page, "facts": fmt.Sprint(key, rest), "references": fmt.Sprint(usual.StoryFacts("order.paid", redact.Doc(b.Doc), nil)),
		"search": fmt.Sprint(indexed),
		"diff":   fmt.Sprint(usual.Changes(body(`{}`).Doc, b.Doc, nil, 99), usual.Changes(b.Doc, body(strings.ReplaceAll(text, "4Xq7", "5Yr8")).Doc, nil, 99)),
		"prompt": summary.Preview(model.Config{}, nil, store.Event{}, store.Body{Line: line, Bytes: b.Bytes})[1].Content,
	}
	if !redact.HasSecret(b) {
		shown["download"] = text
	}
	return shown
}

func quoted(text string) string {
	encoded, _ := jsontext.AppendQuote(nil, text)
	return string(encoded)
}

var secretTexts = []string{
	"-----BEGIN RSA PRIVATE KEY-----\nMIIE" + hush + "\n" + hush + "==\n-----END RSA PRIVATE KEY-----",
	"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n" + hush,
	"npm_" + hush, "hf_" + hush, "gsk_" + hush, "sk-" + hush, "sk-proj-" + hush, "sk_" + "live_" + hush, "whsec_" + hush,
	"pi_3Abc_secret_" + hush, "acme_secret_" + hush, "pdl_ntfset_" + hush, "AIza" + hush, "SG." + hush + "." + hush,
	"eyJhbGciOiJub25lIn0.e30." + hush,
	"keys=[xoxb-" + hush + ",ghp_" + hush + "]", strings.Repeat("a", 41) + "/glpat-" + hush, "next=%2Fghp_" + hush,
	"https://discord.com/api/webhooks/123/" + hush, "https://ptb.discordapp.com/api/webhooks/123/" + hush,
	"hooks.slack.com/services/T1/B1/" + hush, "https://api.telegram.org/bot123:" + hush + "/sendMessage",
	"https://" + hush + "@git.example/site.git", "postgres://app:hush@db/main",
	"https://shop.example/o?key=hush", "https://shop.example/login?t=" + hush, "https://shop.example/cb?code=hush567890123456",
	"bearer " + hush, "Basic " + hush + "==", "Authorization: Token hush", "Cookie: a=hush; b=hush",
	"API key: hush", "token: hush\nnext: line", "secret = hush", "my password is hush2", "user=jo&password=hush&order=7",
	`{"a":{"token":"two hush"}`, `{\"password\":\"hush\"`, `{'api_key': 'hush'}`, `[{"name":"password","value":"hush"}`,
	"<Password>two hush</Password>", "<ns:token type=\"a\">\n<![CDATA[hush]]>\n</ns:token>", `<add key="ApiKey" value="hush"/>`,
}

func TestNoReaderShowsASecret(t *testing.T) {
	t.Parallel()
	bodies := []string{
		`{"name":"password","value":"hush"}`,
		`{"meta":[{"value":"hush","display_value":"hush","key":"_api_key"}]}`,
		`{"data":{"propertyName":"access_token","propertyValue":{"text":"hush"}}}`,
		`{"headers":[["Accept","text"],["X-Api-Key","hush"]]}`,
		`{"Message":"{\"pass\\u0077ord\":[\"hush\"],\"card\":{\"number\":\"hush\"}}"}`,
		`"{\"a\":\"[{\\\"value\\\":\\\"hush\\\",\\\"name\\\":\\\"pin\\\"}]\"}"`,
		`{"title":"With hush-horse-7","raw":"{\"password\":\"hush-horse-7\"}"}`,
		`{"clientState":"hush"}`,
		`<a><SessionId>hush</SessionId><f name="password">hush</f><card number="hush"/></a>`,
		`<a><!-- password=hush --></a>`,
		"{\"a\":1}\n{\"token\":[\"hush\"]}",
		`{"card":{"number":"hush"}}`,
		`{"pass\u0077ord":"hush"}`,
		`{"authorization":{"code":"hush","amount":{"value":"19.99"}}}`,
		`{"ghp_` + hush + `":{"revoked":true}}`,
		`{"text":"Signed in with hush-horse-7","order_id":"hush-horse-7","user":{"password":"hush-horse-7"}}`,
		"{\x00\"\x00p\x00w\x00\"\x00:\x00\"\x00h\x00u\x00s\x00h\x00\"\x00}\x00",
	}
	for _, text := range secretTexts {
		bodies = append(bodies, `{"text":`+quoted("See "+text)+`,"order_id":`+quoted(text)+`}`, "Not JSON: "+text)
	}
	for _, text := range bodies {
		for reader, shown := range readers(text) {
			if strings.Contains(strings.NewReplacer("\x00", "", " ", "").Replace(shown), "hush") {
				t.Errorf("%s of %s\nshows %s", reader, text, shown)
			}
		}
	}
}

func TestEveryReaderShowsAnOrdinaryValue(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"sk-8", "sk-8-blue-large-2026-winter-edition", "sk-12345678901234567", "desk-" + hush, "chf_" + hush, "hf_model_name", "npm_package_version",
		"webhook_secret_regenerated", "auth: fix the token refresh", "The token is invalid", "Bearer tokens expire", "Basic subscription renewed",
		"Basic internationalisation", "-----BEGIN CERTIFICATE-----", "ASIA PACIFIC", "https://discord.com/channels/1/2", "evt_1NG8Du2eZvKYlo2CUI79vXWy",
		"550e8400-e29b-41d4-a716-446655440000", "Secret Santa mug: 2 left", "token_amount=19.99", "Put your <token> here", "Settings, then token -> revoke",
	} {
		shown := readers(`{"text":` + quoted(text) + `,"order_id":` + quoted(text) + `,"meta":[{"name":"colour","value":"red"}]}`)
		for _, reader := range []string{"line", "page", "facts", "references", "search", "diff", "prompt", "download"} {
			if !strings.Contains(shown[reader], text) {
				t.Errorf("%s lost %q: %s", reader, text, shown[reader])
			}
		}
	}
}
