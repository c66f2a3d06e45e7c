package tests

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	"onceover/tests/harness"
)

func TestSendersThatSupplyTheirKeyOrAreCertified(t *testing.T) {
	t.Parallel()
	const key, otherKey = "made-up-key-from-the-sender", "made-up-key-from-a-stranger"
	in := harness.Start(t)
	post := func(slug, body string, header ...string) harness.Reply {
		return harness.Must(t, harness.Do(nil, http.MethodPost, in.URL()+"/webhook/"+slug, body, header...))
	}
	sign := func(body string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(body))
		return fmt.Sprintf("%x", mac.Sum(nil))
	}

	in.Create("sources", `{"slug":"tasks","preset":"asana"}`)
	if got := post("tasks", "", "X-Hook-Secret", key).Expect(http.StatusOK).Header.Get("X-Hook-Secret"); got != key {
		t.Errorf("the echo is %q", got)
	}
	post("tasks", "", "X-Hook-Secret", otherKey).Expect(http.StatusUnauthorized, "already has its key")
	const changes = `{"events":[{"action":"added","resource":{"gid":"1","resource_type":"task"}}]}`
	post("tasks", changes, "X-Hook-Signature", sign(changes)).Expect(http.StatusOK, `"accepted":1`)

	page := "/sources/" + in.Create("sources", `{"slug":"pages","preset":"notion"}`)
	post("pages", `{"verification_token":"`+key+`"}`).Expect(http.StatusOK)
	admin := in.Admin()
	admin.Get(page).Expect(http.StatusOK, key)
	const change = `{"id":"e1","type":"page.created"}`
	post("pages", change, "X-Notion-Signature", "sha256="+sign(change)).Exactly(answerNew)
	admin.Get(page).Expect(http.StatusOK).Without(key)

	// Each is refused before any fetch.
	in.Create("sources", `{"slug":"paypal","preset":"paypal","secret":"1AB23456CD789012E"}`)
	post("paypal", `{}`, "PayPal-Transmission-Sig", "c2ln", "PayPal-Cert-Url", in.URL()+"/cert").Expect(http.StatusUnauthorized, "own host")
	in.Create("sources", `{"slug":"sns","preset":"aws-sns","secret":"arn:aws:sns:eu-west-1:123456789012:alerts"}`)
	post("sns", `{"Signature":"c2ln","SignatureVersion":"2","TopicArn":"other"}`).Expect(http.StatusUnauthorized, "another topic")
}
