package preset

import (
	"crypto"
	"crypto/rand"
	"errors"
	"regexp"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "aws-sns", Title: "Amazon SNS", SecretLabel: "Topic ARN",
		Group: Operations, About: "Alarms and notifications", Aliases: []string{"AWS", "CloudWatch", "SES", "S3"},
		Setup: []string{
			"In the SNS console, copy the topic's ARN and save it here first. Messages from any other topic are refused.",
			"Create an HTTPS subscription to the topic with this URL, and leave raw message delivery off.",
			"Onceover confirms the subscription itself. Let this server reach sns.REGION.amazonaws.com over HTTPS.",
		},
		Redelivery: "SNS retries 3 times in about a minute, or for up to an hour with a delivery policy. Give the subscription a dead-letter queue to keep what is missed.",

		handshakes: []handshake{{when: inBody("Type").is("SubscriptionConfirmation"), answer: confirmSNS}},
		check:      snsSignature{},
		id:         []field{inBody("MessageId")},
		eventType:  []field{inBody("Type")},
		time:       inBody("Timestamp"),
		// These can change with the certificate.
		retryFields: []string{"Signature", "SigningCertURL"},
		// Whoever opens one of these can end or restore the subscription.
		secretKeys: []string{"UnsubscribeURL", "SubscribeURL"},

		Wording: snsWording(),
	})
}

// The region's form is strict, since a looser one would let in the S3 bucket named sns.
const snsHost = `sns\.[a-z]{2,4}(-[a-z]+)+-\d+\.amazonaws\.com(\.cn)?`

var (
	snsHosts          = regexp.MustCompile(`^` + snsHost + `$`)
	snsCertificateURL = regexp.MustCompile(`^https://` + snsHost + `/[\w-]+\.pem$`)
	snsTopic          = regexp.MustCompile(`^arn:aws[a-z-]*:sns:[a-z0-9-]+:\d{12}:[\w.-]+$`)
)

// snsSignature is Amazon's, which any account can get on its messages. So the secret pins the topic.
type snsSignature struct{}

func (snsSignature) certified() {}

func (snsSignature) carriers() field { return inBody("Signature") }

func (snsSignature) String() string {
	return "RSA in `Signature`, by a fetched certificate; the secret is the topic's ARN"
}

func (snsSignature) sign(*Request, Options, string) error { return ErrCannotSign }

func (snsSignature) verify(r Request, _ Options, topic string) *Refusal {
	body := r.item().body
	algorithm := map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}[body.Text("SignatureVersion")]
	switch {
	case body.Text("Signature") == "":
		return badSignature("the Signature field is missing; turn raw message delivery off for this subscription")
	case algorithm == 0:
		return badSignature("the SignatureVersion is neither 1 nor 2; set the topic's signature version to one of them")
	case body.Text("TopicArn") != topic:
		return badSignature("the message is from another topic than this source's; paste that topic's ARN here, or add a source for it")
	}
	certificate, refusal := certificateAt(r, body.Text("SigningCertURL"), snsCertificateURL)
	if refusal != nil {
		return refusal
	}
	var text []byte
	for _, name := range [...]string{
		"Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type",
	} {
		if value := body.Get(name); value.Exists() && value.Raw != "null" {
			text = append(text, name+"\n"+value.String()+"\n"...)
		}
	}
	if !matchesRSA(certificate, algorithm, text, body.Text("Signature")) {
		return badSignature("the signature in Signature does not match; check that no proxy changes the body")
	}
	return nil
}

func (snsSignature) checkSecret(secret string) error {
	if !snsTopic.MatchString(secret) {
		return errors.New("this is not a topic's ARN; it looks like arn:aws:sns:eu-west-1:123456789012:alerts")
	}
	return nil
}

func (snsSignature) newSecrets() (signing, verifying string) {
	return "", "arn:aws:sns:eu-west-1:123456789012:" + rand.Text()
}

// confirmSNS runs only for a signed message of the pinned topic, so r has a fetcher.
func confirmSNS(r Request, _ Settings) (*Reply, *Refusal) {
	address := r.item().body.Text("SubscribeURL")
	if !isOwnURL(address, snsHosts) {
		return nil, badSignature("the SubscribeURL is not on one of SNS's own hosts, so it was not opened; confirm the subscription in the SNS console")
	}
	if err := r.fetcher.Visit(address); err != nil {
		return nil, unavailable("the subscription could not be confirmed: " + payload.Line(err.Error(), 200))
	}
	return textReply(""), nil
}

// snsWording reads the JSON in Message where there is some, and else the envelope.
func snsWording() wording.Wording {
	return wording.New(wording.Table{
		Subjects: "Message",
		LineKey: func(eventType string, message payload.Object) string {
			switch {
			case message.Text("AlarmName") != "":
				return "alarm." + message.Text("NewStateValue")
			case message.Get("mail").IsObject():
				return "mail." + message.Text("notificationType|eventType")
			case message.Text("Records.0.s3.object.key") != "":
				return "s3"
			}
			return eventType
		},
		Lines: map[string]string{
			"Notification":            "[{Subject}: ]{Message}",
			"UnsubscribeConfirmation": "This URL was unsubscribed from the topic",
			"alarm.ALARM":             "Alarm {AlarmName} went off[: {NewStateReason}]",
			"alarm.OK":                "Alarm {AlarmName} is over",
			"alarm.*":                 "Alarm {AlarmName}: {@verb}",
			"mail.Bounce":             "Email to {bounce.bouncedRecipients.0.emailAddress|mail.destination.0} bounced[: {bounce.bounceType:words}]",
			"mail.Complaint":          "Email reported as spam by {complaint.complainedRecipients.0.emailAddress|mail.destination.0}",
			"mail.Delivery":           "Email delivered to {delivery.recipients.0|mail.destination.0}",
			"mail.*":                  "Email to {mail.destination.0}: {@verb}",
			"s3":                      "{Records.0.eventName:words}: {Records.0.s3.object.key} in {Records.0.s3.bucket.name}",
		},
		KeyFacts: [][2]string{
			{"Subject", "Subject|mail.commonHeaders.subject"}, {"Message", "Message"},
			{"Alarm", "AlarmName"}, {"State", "NewStateValue"},
			{"Reason", "NewStateReason"}, {"Recipient", "mail.destination.0"}, {"Order", wording.OrderPaths},
		},
		References: [][2]string{
			{"order", wording.OrderPaths}, {"alarm", "AlarmName"},
			{"message", "mail.messageId"}, {"email", "mail.destination.0"},
		},
		Problems: []string{"alarm.ALARM", "mail.Bounce", "mail.Complaint", "UnsubscribeConfirmation"},
	})
}
