package chat_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/chat/chattest"
	"onceover/hooks/store/storetest"
)

const link = "https://inbox.example/events/abc"

func TestRecipients(t *testing.T) {
	got, err := chat.Recipients("MAILTO:a+x@x.example, b%2By@x.example")
	if err != nil || len(got) != 2 || got[0].Address != "a+x@x.example" || got[1].Address != "b+y@x.example" {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"", "a@x.example", "mailto:", "mailto://a@x.example", "mailto:a", "mailto:a@x.example?bcc=b@x.example", "mailto:%zz",
		"mailto:a@x.example%0D%0ABcc:b@x.example", "mailto:a@x.example;b@x.example", "mailto:Ann <a@x.example>", "mailto:" + strings.Repeat("a@x.example,", 51)} {
		if _, err := chat.Recipients(bad); err == nil || !strings.HasSuffix(err.Error(), ".") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestMail(t *testing.T) {
	app, server := storetest.New(t).App, chattest.NewSMTP(t)
	mailer, to := chat.NewMailer(app), "mailto:a@x.example,b@x.example"
	message := chat.Message{Title: "Shop", Text: "Zoë paid\r\nBcc: c@x.example\r\n.\r\n<b>注文</b>", Link: link}
	if err := mailer.Send(t.Context(), to, "1", message); err == nil || !strings.Contains(err.Error(), "Mail settings") {
		t.Fatalf("without SMTP: %v", err)
	}

	server.Use(app)
	for _, id := range []string{"1", "1", "2"} {
		if err := mailer.Send(t.Context(), to, id, message); err != nil {
			t.Fatal(err)
		}
	}
	first, repeat, other := server.Next(), server.Next(), server.Next()
	if !slices.Equal(first.To, []string{"a@x.example", "b@x.example"}) || first.Header.Get("Bcc") != "" || first.Subject != "Zoë paid Bcc: c@x.example . <b>注文</b>" {
		t.Errorf("got %+v", first)
	}
	if preview := message.Cleaned(); first.Text != preview.MailBody() || first.Subject != preview.MailSubject() || !strings.Contains(first.Text, link) {
		t.Errorf("sent %q, but previewed %q", first.Text, preview.MailBody())
	}
	if id := first.Header.Get("Message-ID"); id != repeat.Header.Get("Message-ID") || id == other.Header.Get("Message-ID") {
		t.Errorf("Message-ID %s does not follow the id", id)
	}

	server.Refuse("mailbox busy")
	if err := mailer.Send(t.Context(), to, "3", message); err == nil || !strings.Contains(err.Error(), "mailbox busy") {
		t.Errorf("refused: %v", err)
	}
}

// rawServer points an app at a listener that the test answers itself.
func rawServer(t *testing.T) (*chat.Mailer, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	app := storetest.New(t).App
	app.Settings().SMTP = core.SMTPConfig{Enabled: true, Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Username: "ann", Password: "hunter2"}
	return chat.NewMailer(app), listener
}

func TestMailReturnsWhenTheContextEnds(t *testing.T) {
	mailer, listener := rawServer(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sent := make(chan error)
	go func() { sent <- mailer.Send(ctx, "mailto:a@x.example", "1", chat.Message{Text: "a"}) }()
	silent, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	cancel()
	if err := <-sent; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMailErrorsHoldNoPassword(t *testing.T) {
	mailer, listener := rawServer(t)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Write([]byte("554 bad login hunter2 AGFubgBodW50ZXIy\r\n"))
			_ = conn.Close()
		}
	}()
	err := mailer.Send(t.Context(), "mailto:a@x.example", "1", chat.Message{Text: "a"})
	if err == nil || !strings.Contains(err.Error(), "bad login [hidden] [hidden]") {
		t.Errorf("got %v", err)
	}
}
