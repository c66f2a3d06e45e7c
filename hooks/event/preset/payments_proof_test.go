package preset_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mailgun/mailgun-go/v4"
	razorpay "github.com/razorpay/razorpay-go/utils"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"onceover/hooks/event/preset"
)

// From test/UtilTest.py in Adyen/adyen-python-api-library.
const (
	adyenKey        = "44782DEF547AAA06C910C43932B1EB0C71FC68D9D0C057550C48EC2ACF6BA056"
	adyenSignedItem = `{"NotificationRequestItem":{"pspReference":"7914073381342284","merchantReference":"TestPayment-1407325143704",` +
		`"merchantAccountCode":"TestMerchant","amount":{"currency":"EUR","value":1130},"eventCode":"AUTHORISATION","success":"true",` +
		`"additionalData":{"hmacSignature":"coqCmt/IZ4E3CzPvMY8zTjQVL5hYJUiBRg8UU+iCWo0="}}}`
	adyenWholeBody = `
        {
            "type": "merchant.created",
            "environment": "test",
            "createdAt": "01-01-2024",
            "data": {
                "capabilities": {
                    "sendToTransferInstrument": {
                        "requested": true,
                        "requestedLevel": "notApplicable"
                    }
                },
                "companyId": "YOUR_COMPANY_ID",
                "merchantId": "YOUR_MERCHANT_ACCOUNT",
                "status": "PreActive"
            }
        }
        `
)

func adyenBatch(items ...string) string {
	return `{"live":"false","notificationItems":[` + strings.Join(items, ",") + `]}`
}

func TestPaymentSendersPublishedExamplesVerify(t *testing.T) {
	for _, v := range []struct{ name, key, url, header, body, signedWord, line string }{
		{ // webhooks/client/verify_signature_test.go in square/square-go-sdk
			"square", "signature-key", "https://webhook.site/webhooks", "X-Square-HmacSha256-Signature: Cxt7+aTi4rKgcA0bC4g9EHdVtLSDWdqccmL5MvihU4U=",
			`{"data":{"type":"webhooks","id":">id<"}}`, "webhooks", "",
		},
		{"adyen", adyenKey, publicURL, "Accept: */*", adyenBatch(adyenSignedItem), "1130", "Payment of €11.30 authorised for order TestPayment-1407325143704"},
		{"adyen", adyenKey, publicURL, "HmacSignature: fX74xUdztFmaXAn3IusMFFUBUSkLmDQUK0tm8xL6ZTU=", adyenWholeBody, "PreActive", ""},
		{ // tests/webhooks_test.py in gocardless/gocardless-pro-python
			"gocardless", "ED7D658C-D8EB-4941-948B-3973214F2D49", publicURL, "Webhook-Signature: 2693754819d3e32d7e8fcb13c729631f316c6de8dc1cf634d6527f1c07276e7e",
			`{"events":[{"id":"EV00BD05S5VM2T","created_at":"2018-07-05T09:13:51.404Z","resource_type":"subscriptions","action":"created",` +
				`"links":{"subscription":"SB0003JJQ2MR06"},"details":{"origin":"api","cause":"subscription_created","description":"Subscription created via the API."},"metadata":{}},` +
				`{"id":"EV00BD05TB8K63","created_at":"2018-07-05T09:13:56.893Z","resource_type":"mandates","action":"created",` +
				`"links":{"mandate":"MD000AMA19XGEC"},"details":{"origin":"api","cause":"mandate_created","description":"Mandate created via the API."},"metadata":{}}]}`,
			"mandates", "Subscription SB0003JJQ2MR06 created",
		},
	} {
		t.Run(v.name, func(t *testing.T) {
			s, r := sourceWith(t, v.name, v.key), request(v.body, v.header)
			r.URL = parseURL(v.url)
			if line := s.accept(t, r).Events[0].Summary; v.line != "" {
				equal(t, "line", line, v.line)
			}
			r.Body = []byte(strings.Replace(v.body, v.signedWord, v.signedWord+"0", 1))
			s.refuse(t, r, http.StatusUnauthorized, preset.KindSignature, "does not match")
		})
	}
}

// signedExample is a preset's first example as its declaration signs it.
func signedExample(t *testing.T, name string) (source, preset.Request) {
	s := newSource(t, name)
	r, _ := s.Example(preset.Example{Now: now, URL: parseURL(publicURL)})
	r = s.signOwn(t, r)
	s.accept(t, r)
	return s, r
}

func TestRazorpaysLibraryAcceptsOurSignature(t *testing.T) {
	_, r := signedExample(t, "razorpay")
	equal(t, "verified", razorpay.VerifyWebhookSignature(string(r.Body), r.Header.Get("X-Razorpay-Signature"), secret), true)
}

func TestMailgunsLibraryAcceptsOurSignature(t *testing.T) {
	s, r := signedExample(t, "mailgun")
	var sent mailgun.WebhookPayload
	equal(t, "decoding", json.Unmarshal(r.Body, &sent), nil)
	client := mailgun.NewMailgun("example.com", "")
	client.SetWebhookSigningKey(secret)
	verified, err := client.VerifyWebhookSignature(sent.Signature)
	equal(t, "error", err, nil)
	equal(t, "verified", verified, true)

	r.Now = now.Add(8 * time.Hour)
	s.accept(t, r)
	r.Now = now.Add(10 * time.Hour)
	s.refuse(t, r, http.StatusUnauthorized, preset.KindTimestamp, "old")
}

func TestBigCommerceSignsWithTheSecretsText(t *testing.T) {
	s := sourceWith(t, "bigcommerce", "0123456789abcdef")
	r, _ := s.Example(preset.Example{Now: now})
	library, err := standardwebhooks.NewWebhookRaw([]byte(s.key))
	equal(t, "error", err, nil)
	signature, err := library.Sign("msg_1", now, r.Body)
	equal(t, "error", err, nil)
	s.accept(t, request(string(r.Body), "Webhook-Id: msg_1", fmt.Sprint("Webhook-Timestamp: ", now.Unix()), "Webhook-Signature: "+signature))
}

// These senders publish no example, so each recipe is written out a second time.
func TestPaymentAndMailRecipesWrittenOutAgain(t *testing.T) {
	sum := func(algorithm func() hash.Hash, text string) []byte {
		mac := hmac.New(algorithm, []byte(secret))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	inHex, inBase64 := hex.EncodeToString, base64.StdEncoding.EncodeToString
	for name, header := range map[string]func(body string) string{
		"checkout":      func(body string) string { return "Cko-Signature: " + inHex(sum(sha256.New, body)) },
		"lemon-squeezy": func(body string) string { return "X-Signature: " + inHex(sum(sha256.New, body)) },
		"mollie": func(body string) string {
			return "X-Mollie-Signature: sha256=00, sha256=" + inHex(sum(sha256.New, body))
		},
		"paystack":  func(body string) string { return "X-Paystack-Signature: " + inHex(sum(sha512.New, body)) },
		"xero":      func(body string) string { return "X-Xero-Signature: " + inBase64(sum(sha256.New, body)) },
		"chargebee": func(string) string { return "Authorization: Basic " + inBase64([]byte("billing:"+secret)) },
		"postmark":  func(string) string { return "Authorization: Basic " + inBase64([]byte("mail:"+secret)) },
		"mailchimp": func(body string) string {
			return fmt.Sprintf("X-Mailchimp-Signature: t=%d,v1=%x", now.Unix(), sum(sha256.New, fmt.Sprint(now.Unix(), ".", body)))
		},
		"mandrill": func(body string) string {
			form, _ := url.ParseQuery(body)
			return "X-Mandrill-Signature: " + inBase64(sum(sha1.New, publicURL+"mandrill_events"+form.Get("mandrill_events")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSource(t, name)
			example, _ := s.Example(preset.Example{Now: now})
			r := request(string(example.Body), header(string(example.Body)), "Content-Type: "+example.Header.Get("Content-Type"))
			equal(t, "type", s.accept(t, r).Events[0].Type, s.ExampleTypes()[0])
		})
	}
}

func TestOneSignedAdyenItemVouchesForNothingElse(t *testing.T) {
	s := sourceWith(t, "adyen", adyenKey)
	refund := strings.Replace(adyenSignedItem, "AUTHORISATION", "REFUND", 1)
	for _, body := range []string{
		adyenBatch(adyenSignedItem, refund),
		adyenBatch(strings.Replace(adyenSignedItem, `"success":"true"`, `"success":"false"`, 1)),
		adyenBatch(),
		`{"type":"merchant.created","notificationItems":{"0":` + adyenSignedItem + `}}`,
		`{"type":"merchant.created"}`,
		adyenBatch(adyenSignedItem) + "\n" + adyenBatch(refund),
	} {
		s.refuse(t, request(body), http.StatusUnauthorized, preset.KindSignature, "")
	}
	twice := `{"notificationItems":[` + adyenSignedItem + `],"notificationItems":[` + refund + `]}`
	equal(t, "type", s.event(t, request(twice)).Type, "AUTHORISATION")
}
