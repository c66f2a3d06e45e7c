// Package chattest runs a mail server on the loopback interface, for tests.
package chattest

import (
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/pocketbase/pocketbase/core"
)

// Sender is the address that Use sets.
const Sender = "inbox@onceover.example"

// Mail is a message as its reader sees it.
type Mail struct {
	To      []string // the envelope's recipients
	Header  mail.Header
	Subject string // decoded
	Text    string // decoded, with \n for line ends
}

// SMTP is a mail server that takes any message without a login.
type SMTP struct {
	Host string
	Port int

	t       testing.TB
	mails   chan Mail
	refusal atomic.Value // a string
}

// NewSMTP starts a server, which stops when the test ends.
func NewSMTP(t testing.TB) *SMTP {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &SMTP{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, t: t, mails: make(chan Mail, 1000)}
	s.Refuse("")
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.MaxLineLength = 1000 // RFC 5321's limit
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(listener) // it ends with the listener
	}()
	t.Cleanup(func() {
		_ = server.Close()
		_ = listener.Close()
		<-stopped
	})
	return s
}

// Use saves an app's mail settings, so that it sends through this server.
func (s *SMTP) Use(app core.App) {
	s.t.Helper()
	settings := app.Settings()
	settings.SMTP = core.SMTPConfig{Enabled: true, Host: s.Host, Port: s.Port}
	settings.Meta.SenderAddress = Sender
	if err := app.Save(settings); err != nil {
		s.t.Fatal(err)
	}
}

// Refuse answers each message with 451 and a reason. An empty reason ends that.
func (s *SMTP) Refuse(reason string) { s.refusal.Store(reason) }

// Next waits for the next message, and fails the test if none comes.
func (s *SMTP) Next() Mail {
	s.t.Helper()
	select {
	case m := <-s.mails:
		return m
	case <-time.After(time.Minute):
		s.t.Fatal("no mail arrived")
		return Mail{}
	}
}

// Unread counts the messages that Next has not returned yet.
func (s *SMTP) Unread() int { return len(s.mails) }

type session struct {
	server *SMTP
	to     []string
}

func (s *session) Reset()                               { s.to = nil }
func (s *session) Logout() error                        { return nil }
func (s *session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(data io.Reader) error {
	if reason := s.server.refusal.Load().(string); reason != "" {
		return &smtp.SMTPError{Code: 451, Message: reason}
	}
	message, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	text, err := firstPart(message.Header.Get("Content-Type"), message.Body)
	if err != nil {
		return err
	}
	s.server.mails <- Mail{To: s.to, Header: message.Header, Subject: subject, Text: text}
	return nil
}

func firstPart(contentType string, body io.Reader) (string, error) {
	_, params, err := mime.ParseMediaType(contentType)
	if err != nil {
		return "", err
	}
	if params["boundary"] == "" {
		text, err := io.ReadAll(body)
		return strings.ReplaceAll(string(text), "\r\n", "\n"), err
	}
	part, err := multipart.NewReader(body, params["boundary"]).NextPart()
	if err != nil {
		return "", err
	}
	return firstPart(part.Header.Get("Content-Type"), part)
}
