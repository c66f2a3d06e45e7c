// Command demo is `make demo`: an inbox in a scratch folder, with a day of
// made-up events behind it and more arriving.
package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

const (
	dir   = ".demo"
	email = "demo@example.com"
)

const welcome = `
The demo is at %s

  E-mail:    %s
  Password:  %s

  One order's story:     %[1]s/?q=order+%[4]d
  What needs attention:  %[1]s/?attention=1
  A proposed wording:    %[1]s/summaries

Its events are made up, and its data is in %[5]s. Ctrl+C stops it.

`

func main() {
	listen := flag.String("http", "127.0.0.1:8091", "where the demo listens")
	flag.Parse()
	if err := run(*listen); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(listen string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	address := "http://" + listen
	if harness.Do(nil, http.MethodGet, address+"/healthz", "").Err == nil {
		return fmt.Errorf("something already answers at %s; stop it first", address)
	}
	application := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer application.Close()

	shop := newShop()
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(dir, shop, application.URL); err != nil {
		return err
	}

	password := strings.ToLower(rand.Text()[:12])
	inbox := harness.Command([]string{"ONCEOVER_ADMIN_EMAIL=" + email, "ONCEOVER_ADMIN_PASSWORD=" + password,
		"ONCEOVER_WEBHOOK_TOKEN=" + password, forwardtest.Allow},
		"serve", "--http", listen, "--dir", dir)
	inbox.Stderr = os.Stderr
	if err := inbox.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- inbox.Wait() }()
	fmt.Printf(welcome, address, email, password, storyOrder, dir)

	for {
		select {
		case <-time.After(20 * time.Second):
			for _, send := range shop.sale(time.Now()) {
				send.Send(address, senders.Secret)
			}
		case <-ctx.Done():
			_ = inbox.Process.Signal(syscall.SIGTERM) // Ctrl+C may have reached it already
			return <-ended
		case err := <-ended:
			return err
		}
	}
}
