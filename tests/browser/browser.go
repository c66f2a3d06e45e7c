// Package browser drives real Chromium for tests. axe.min.js is a released copy
// of axe-core 4.14.1.
package browser

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"onceover/tests/harness"
)

//go:embed axe.min.js
var axe string

// The widths at which pages are checked.
const (
	Phone   = 360
	Desktop = 1280
)

// Tab is one person's browser. Anything on its console fails the test.
type Tab struct {
	t     *testing.T
	ctx   context.Context
	quiet atomic.Bool
}

// Open starts a browser in a time zone, or skips the test when there is none.
func Open(t *testing.T, zone string, width int64) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(find(t)), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root with it
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	tab := &Tab{t: t, ctx: ctx}

	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			// Chromium notes every page that is served with a 4xx, as some are meant to be.
			expected := message.Source == "network" && strings.Contains(message.Text, "status of 4") && !strings.Contains(message.URL, "/static/")
			expected = expected || strings.HasPrefix(message.Text, "Autofocus processing was blocked") // app.js sees to that
			if err == nil && message.Type != "debug" && !expected && !tab.quiet.Load() {
				t.Errorf("on the console: %s (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		cancel()
		listening.Wait()
	})
	_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	tab.must(err)
	tab.Resize(width)
	return tab
}

func find(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("ONCEOVER_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("ONCEOVER_TEST_REQUIRE_BROWSER") != "" {
		t.Fatal("no Chromium was found, and ONCEOVER_TEST_REQUIRE_BROWSER is set")
	}
	t.Skip("no Chromium was found: install it, or name it in ONCEOVER_TEST_BROWSER")
	return ""
}

func (b *Tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Do runs chromedp's actions.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

// ExpectNoAnswer stops watching the console, before the server is taken away.
func (b *Tab) ExpectNoAnswer() { b.quiet.Store(true) }

// Resize sets the window's width.
func (b *Tab) Resize(width int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, 740))
}

// Go opens a page.
func (b *Tab) Go(url string) *Tab {
	b.t.Helper()
	b.Do(chromedp.Navigate(url))
	return b
}

// Type replaces what a field holds, key by key.
func (b *Tab) Type(name, text string) *Tab {
	b.t.Helper()
	field := fmt.Sprintf(`[name=%q]`, name)
	Eval[string](b, fmt.Sprintf(`document.querySelector(%q).value = ""`, field))
	b.Do(chromedp.SendKeys(field, text))
	return b
}

// Enter presses Enter in the field that has the focus, and waits for the next page.
func (b *Tab) Enter() *Tab {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent("\r"))
	b.must(err)
	return b
}

// Click clicks the first link, button or fold that has the text.
func (b *Tab) Click(text string) *Tab {
	b.t.Helper()
	b.Do(click(text))
	return b
}

// Follow clicks, and waits for the page that it leads to.
func (b *Tab) Follow(text string) *Tab {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, click(text))
	b.must(err)
	return b
}

func click(text string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(fmt.Sprintf(`(//main//*[self::a or self::button or self::summary][contains(., "%s")])[1]`, text))
}

// Eval returns the value of a JavaScript expression, which may be a promise.
func Eval[T any](b *Tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

// URL returns the page's address, or "" between two pages.
func (b *Tab) URL() string {
	address, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href`))
	return address
}

// Text returns what the page shows, with spaces folded.
func (b *Tab) Text() string {
	b.t.Helper()
	return strings.Join(strings.Fields(Eval[string](b, `document.body.innerText`)), " ")
}

// Sees fails the test unless the page shows all of the texts.
func (b *Tab) Sees(texts ...string) *Tab {
	b.t.Helper()
	return b.expect(true, texts)
}

// SeesNo fails the test if the page shows any of the texts.
func (b *Tab) SeesNo(texts ...string) *Tab {
	b.t.Helper()
	return b.expect(false, texts)
}

func (b *Tab) expect(shown bool, texts []string) *Tab {
	b.t.Helper()
	page := b.Text()
	for _, text := range texts {
		if strings.Contains(page, text) != shown {
			b.t.Fatalf("%q shown: %t, on the page: %s", text, !shown, page)
		}
	}
	return b
}

// Await waits until the page shows the text.
func (b *Tab) Await(text string) *Tab {
	b.t.Helper()
	harness.Eventually(b.t, "the page shows "+text, func() bool {
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText`)) // fails between two pages
		return strings.Contains(strings.Join(strings.Fields(shown), " "), text)
	})
	return b
}

// Audit fails the test if, light or dark, axe-core has a serious finding or the
// page is wider than the window.
func (b *Tab) Audit() *Tab {
	b.t.Helper()
	Eval[bool](b, axe+"\n;true")
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		b.must(err)
		findings := Eval[[]string](b, `axe.run({preload: false, resultTypes: ["violations"]}).then(result => result.violations
			.filter(v => ["serious", "critical"].includes(v.impact))
			.map(v => v.id + ": " + v.nodes[0].html)
			.concat(document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["wider than the window"] : []))`)
		for _, finding := range findings {
			b.t.Errorf("%s, %s: %s", Eval[string](b, `location.pathname`), scheme, finding)
		}
	}
	return b
}
