// Package browsertest drives the HTML report in a real browser.
package browsertest

import (
	"context"
	"flag"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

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
	// A test mostly waits for frames, so by default more run at once than there are cores.
	if err := flag.Set("test.parallel", strconv.Itoa(min(2*runtime.GOMAXPROCS(0), cap(idle)))); err != nil {
		panic(err)
	}
	m.Run()
	if shared.stop != nil {
		shared.stop()
	}
}

func browser(t testing.TB) context.Context {
	t.Helper()
	program := browserProgram(t)
	shared.once.Do(func() {
		options := []chromedp.ExecAllocatorOption{
			chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			// These start the browser's own pages in each window, and a process for each navigation.
			// They would take more time than the reports do.
			chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"+
				"BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance"),
		}
		for name := range strings.FieldsSeq("headless disable-gpu in-process-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-ipc-flooding-protection") {
			options = append(options, chromedp.Flag(name, true))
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

// idle holds the windows that tests have finished with, as opening one costs more than most tests.
var idle = make(chan context.Context, 16)

// takeWindow lends a window, whose storage is empty and its own, until the test ends.
func takeWindow(t testing.TB) (window context.Context) {
	t.Helper()
	select {
	case window = <-idle:
	default:
		window, _ = chromedp.NewContext(browser(t), chromedp.WithNewBrowserContext()) // closed with the browser
		must(t, chromedp.Do(window, chromedp.Navigate("about:blank")))
	}
	blank := fileURL(tempFile(t, "blank.html", "<script>localStorage.clear(); sessionStorage.clear()</script>"))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(window, time.Minute)
		defer cancel()
		must(t, chromedp.Do(ctx, chromedp.Navigate(blank)))
		select {
		case idle <- window:
		default:
		}
	})
	return window
}

func browserProgram(t testing.TB) string {
	t.Helper()
	return st.Program(t, "chromium", "chromium-browser", "google-chrome")
}
