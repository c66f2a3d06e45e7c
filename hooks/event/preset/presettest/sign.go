// Package presettest signs requests as each sender does, for tests and demos.
// It shares no code with the verifying side, and uses a sender's own library
// where that can sign.
package presettest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" // Twilio signs with HMAC-SHA1.
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"hash"
	"html"
	"maps"
	"net/http"
	neturl "net/url"
	"slices"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stripe/stripe-go/v85/webhook"
)

// Sign adds the preset's signature or token headers for a POST of body to url.
// Headers that carry an id or a type are the caller's to set.
//
// For standard-webhooks, set Webhook-Id first; without it, one is made from the
// body. For sendgrid, secret is the private key from [SendGridKeys]. For twilio,
// body is a form, or url has bodySHA256. For custom, it sends a bearer token.
// Sign panics on an unknown preset or a secret that the sender could not have.
func Sign(preset, secret, url string, header http.Header, body []byte, now time.Time) {
	seconds := strconv.FormatInt(now.Unix(), 10)
	switch preset {
	case "generic", "custom", "cloudevents":
		header.Set("Authorization", "Bearer "+secret)
	case "gitlab":
		header.Set("X-Gitlab-Token", secret)
	case "stripe":
		signed := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: secret, Timestamp: now})
		header.Set("Stripe-Signature", signed.Header)
	case "github", "meta":
		header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", sum(sha256.New, secret, string(body))))
	case "bitbucket":
		header.Set("X-Hub-Signature", fmt.Sprintf("sha256=%x", sum(sha256.New, secret, string(body))))
	case "shopify":
		header.Set("X-Shopify-Hmac-Sha256", encode(sum(sha256.New, secret, string(body))))
	case "woocommerce":
		header.Set("X-WC-Webhook-Signature", encode(sum(sha256.New, html.UnescapeString(secret), string(body))))
	case "slack":
		header.Set("X-Slack-Request-Timestamp", seconds)
		header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", sum(sha256.New, secret, "v0:"+seconds+":"+string(body))))
	case "paddle":
		header.Set("Paddle-Signature", fmt.Sprintf("ts=%s;h1=%x", seconds, sum(sha256.New, secret, seconds+":"+string(body))))
	case "hubspot":
		milliseconds := strconv.FormatInt(now.UnixMilli(), 10)
		header.Set("X-HubSpot-Request-Timestamp", milliseconds)
		header.Set("X-HubSpot-Signature-v3", encode(sum(sha256.New, secret, "POST"+url+string(body)+milliseconds)))
	case "twilio":
		header.Set("X-Twilio-Signature", encode(sum(sha1.New, secret, twilioText(url, body))))
	case "standard-webhooks":
		if header.Get("Webhook-Id") == "" {
			header.Set("Webhook-Id", fmt.Sprintf("msg_%.12x", sha256.Sum256(body)))
		}
		header.Set("Webhook-Timestamp", seconds)
		header.Set("Webhook-Signature", must(must(standardwebhooks.NewWebhook(secret)).Sign(header.Get("Webhook-Id"), now, body)))
	case "sendgrid":
		key := must(x509.ParseECPrivateKey(must(base64.StdEncoding.DecodeString(secret))))
		digest := sha256.Sum256([]byte(seconds + string(body)))
		header.Set("X-Twilio-Email-Event-Webhook-Timestamp", seconds)
		header.Set("X-Twilio-Email-Event-Webhook-Signature", encode(must(ecdsa.SignASN1(rand.Reader, key, digest[:]))))
	default:
		panic("presettest: unknown preset " + preset)
	}
}

// SendGridKeys makes a new key pair: private is for [Sign], and public is the source's secret.
func SendGridKeys() (private, public string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	return encode(must(x509.MarshalECPrivateKey(key))), encode(must(x509.MarshalPKIXPublicKey(&key.PublicKey)))
}

func twilioText(url string, body []byte) string {
	if must(neturl.Parse(url)).Query().Has("bodySHA256") {
		return url
	}
	text, form := url, must(neturl.ParseQuery(string(body)))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			text += name + value
		}
	}
	return text
}

func sum(algorithm func() hash.Hash, key, text string) []byte {
	mac := hmac.New(algorithm, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func encode(data []byte) string {
	return base64.StdEncoding.EncodeToString(data)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("presettest: %w", err))
	}
	return value
}
