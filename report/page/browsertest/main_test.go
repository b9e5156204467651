// Package browsertest drives the HTML report in a real browser.
package browsertest

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	st "piscope/internal/sessiontest"
)

// shared is the one browser, started by the first test that needs it.
var shared struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if shared.stop != nil {
		shared.stop()
	}
}

func browser(t testing.TB) context.Context {
	t.Helper()
	program := st.Program(t, "chromium", "chromium-browser", "google-chrome")
	shared.once.Do(func() {
		options := []chromedp.ExecAllocatorOption{
			chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			// Each window would otherwise start pages of its own, which cost more than the report.
			chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"),
		}
		for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
			options = append(options, chromedp.Flag(flag, true))
		}
		allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, stop := chromedp.NewContext(allocator)
		shared.ctx, shared.stop = ctx, func() { stop(); free() }
		shared.err = chromedp.Do(ctx, chromedp.Navigate("about:blank"))
	})
	if shared.err != nil {
		t.Fatalf("starting %s: %v", program, shared.err)
	}
	return shared.ctx
}
