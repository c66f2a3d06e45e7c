package preset_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v93/github"
	"github.com/mailgun/mailgun-go/v4"
	"github.com/slack-go/slack/slackevents"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/preset"
)

func testOf(t *testing.T, name string) preset.Request {
	p, _ := preset.Find(name)
	r, _ := p.Example(preset.Example{Type: preset.TestType, Now: now})
	return exampleSource(t, p).signOwn(t, r)
}

func TestEveryTestPassesItsCheckAndIsNoEventToActOn(t *testing.T) {
	for _, p := range preset.All() {
		t.Run(p.Name, func(t *testing.T) {
			s := exampleSource(t, p)
			r := p.Probe(preset.Example{Number: 1001, Now: now}, nil)
			sent, _ := p.Example(preset.Example{Type: preset.TestType, Number: 1001, Now: now})
			equal(t, "what onceover send posts", string(sent.Body), string(r.Body))
			for _, event := range s.accept(t, s.signOwn(t, r)).Events {
				equal(t, "flag", event.Flag, "")
				harmless := strings.Contains(event.Type, preset.TestType) || slices.Contains(p.ExampleTypes(), event.Type+" (a test)")
				equal(t, "harmless: "+event.Type, harmless, true)
			}
		})
	}
}

func TestTheSendersLibrariesReadTheTests(t *testing.T) {
	r := testOf(t, "github")
	_, err := github.ParseWebHook(r.Header.Get(github.EventTypeHeader), r.Body)
	equal(t, "GitHub", err, nil)
	equal(t, "GitHub's delivery id", len(r.Header.Get(github.DeliveryIDHeader)), 36)

	_, err = slackevents.ParseEvent(json.RawMessage(testOf(t, "slack").Body), slackevents.OptionNoVerifyToken())
	equal(t, "Slack", err, nil)

	_, err = mailgun.ParseEvent([]byte(gjson.GetBytes(testOf(t, "mailgun").Body, "event-data").Raw))
	equal(t, "Mailgun", err, nil)

	equal(t, "Linear's timestamp", gjson.GetBytes(testOf(t, "linear").Body, "webhookTimestamp").Type, gjson.Number)
	signature := "notificationItems.0.NotificationRequestItem.additionalData.hmacSignature"
	equal(t, "Adyen's item is signed", gjson.GetBytes(testOf(t, "adyen").Body, signature).Exists(), true)
}

// These are the headers without which webhooks.validate in @shopify/shopify-api refuses a request.
func TestEveryShopifyExampleHasTheHeadersThatItsLibraryDemands(t *testing.T) {
	p, _ := preset.Find("shopify")
	for _, name := range append(p.ExampleTypes(), preset.TestType) {
		r, _ := p.Example(preset.Example{Type: name, Now: now})
		for _, header := range []string{"Topic", "Shop-Domain", "API-Version", "Webhook-Id"} {
			equal(t, name+" has "+header, r.Header.Get("X-Shopify-"+header) != "", true)
		}
	}
}
