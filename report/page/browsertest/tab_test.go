package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	st "piscope/internal/sessiontest"
)

// A tab shows a report. Any console message, exception, breach of the content
// security policy or request fails its test.
type tab struct {
	t   testing.TB
	ctx context.Context
	url string

	mu     sync.Mutex
	faults []string
}

func openTab(t testing.TB, path string) *tab {
	t.Helper()
	window := takeWindow(t)
	ctx, cancel := context.WithTimeout(window, 3*time.Minute)
	p := &tab{t: t, ctx: ctx, url: fileURL(path)}
	t.Cleanup(func() {
		cancel()
		for _, fault := range p.takeFaults() {
			t.Error(fault)
		}
	})
	must(t, chromedp.Listen(ctx, p.watch))
	p.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(p.url))
	p.wantMatch("main section")
	return p
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (p *tab) watch(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *cdpruntime.EventConsoleAPICalled:
		p.faults = append(p.faults, fmt.Sprintf("console.%s: %s", e.Type, st.JSON(e.Args)))
	case *cdpruntime.EventExceptionThrown:
		p.faults = append(p.faults, fmt.Sprintf("exception: %s", st.JSON(e.ExceptionDetails.Exception)))
	case *cdplog.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Source == "security" { // others remark on speed
			p.faults = append(p.faults, fmt.Sprintf("%s: %s", e.Entry.Source, e.Entry.Text))
		}
	case *network.EventRequestWillBeSent:
		if e.Request.URL != p.url && !strings.HasPrefix(e.Request.URL, "data:") {
			p.faults = append(p.faults, "request: "+e.Request.URL)
		}
	}
}

func (p *tab) takeFaults() (faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults, p.faults = p.faults, nil
	return faults
}

// do acts, then lets the page draw what follows.
func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
	evalIn[bool](p, `(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); return true; })()`)
}

func evalIn[T any](p *tab, script string) T {
	p.t.Helper()
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", script, err)
	}
	return v
}

// firstMatch is script for the first element that a selector matches.
func firstMatch(selector string) string {
	return fmt.Sprintf("document.querySelector(%s)", st.JSON(selector))
}

// want waits for a condition to hold.
func (p *tab) want(condition string) {
	p.t.Helper()
	if !evalIn[bool](p, `(async () => {
		for (const end = Date.now() + 20000; Date.now() < end; await new Promise(requestAnimationFrame)) if (`+condition+`) return true;
		return false;
	})()`) {
		p.t.Fatalf("never true: %s", condition)
	}
}

func (p *tab) wantMatch(selector string) { p.t.Helper(); p.want(firstMatch(selector)) }

func (p *tab) wantText(selector, text string) {
	p.t.Helper()
	p.want(fmt.Sprintf("%s?.innerText.includes(%s)", firstMatch(selector), st.JSON(text)))
}

func (p *tab) wantCount(shown, all int) {
	p.t.Helper()
	p.want(fmt.Sprintf("%s.textContent.startsWith('%d of %d events')", firstMatch("#event-count"), shown, all))
}

func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return evalIn[[]string](p, fmt.Sprintf("[...document.querySelectorAll(%s)].map((e) => e.textContent)", st.JSON(selector)))
}

// click uses the mouse, so it misses an element that is covered.
func (p *tab) click(selector string) {
	p.t.Helper()
	at := p.centre(selector)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// centre scrolls to an element, and returns the middle of its first box.
func (p *tab) centre(selector string) [2]float64 {
	p.t.Helper()
	p.wantMatch(selector)
	evalIn[bool](p, firstMatch(selector)+".scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'}), true")
	p.do()
	return evalIn[[2]float64](p, "((r) => [r.x + r.width / 2, r.y + r.height / 2])("+firstMatch(selector)+".getClientRects()[0])")
}

// choose picks the first option whose label holds text; "" picks the first of all.
func (p *tab) choose(selector, text string) {
	p.t.Helper()
	if !evalIn[bool](p, fmt.Sprintf(`((select) => {
		select.selectedIndex = [...select.options].findIndex((o) => o.text.includes(%s));
		for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, {bubbles: true}));
		return select.selectedIndex >= 0;
	})(%s)`, st.JSON(text), firstMatch(selector))) {
		p.t.Fatalf("%s has no %q among %q", selector, text, p.texts(selector+" option"))
	}
	p.do()
}

// eachTab selects the tabs of the State panel in turn.
func (p *tab) eachTab(visit func(name string)) {
	p.t.Helper()
	for i, name := range p.texts("#state [role=tab]") {
		selector := fmt.Sprintf("#state [role=tab]:nth-child(%d)", i+1)
		p.click(selector)
		p.wantMatch(selector + "[aria-selected=true]")
		visit(name)
	}
}

// A hand is a way to follow a link.
type hand struct {
	name  string
	width int64
	use   func(p *tab, selector string)
}

var hands = []hand{{"mouse", 1280, (*tab).click}, {"keyboard", 1280, (*tab).enter}, {"touch", 390, (*tab).tap}}

// eachHand runs a test in a new tab for each hand, the last in the dark theme.
func eachHand(t *testing.T, path string, test func(p *tab, use func(selector string))) {
	t.Helper()
	for _, h := range hands {
		t.Run(h.name, func(t *testing.T) {
			p := openTab(t, path)
			if h.name == "touch" {
				p.do(chromedp.EmulateViewport(h.width, 800, chromedp.EmulateTouch, chromedp.EmulateMobile))
			}
			evalIn[string](p, fmt.Sprintf("document.documentElement.dataset.theme = %q", pick(h.name == "touch", "dark", "light")))
			test(p, func(selector string) { t.Helper(); h.use(p, selector) })
		})
	}
}

// enter presses Enter on an element, which must take the focus.
func (p *tab) enter(selector string) {
	p.t.Helper()
	p.wantMatch(selector)
	p.want(fmt.Sprintf("((e) => (e.focus(), document.activeElement === e))(%s)", firstMatch(selector)))
	p.do(chromedp.KeyEvent("\r"))
}

func (p *tab) tap(selector string) {
	p.t.Helper()
	at := p.centre(selector)
	p.do(chromedp.TapXY(at[0], at[1]))
}

// visit goes to a fragment as a link would.
func (p *tab) visit(fragment string) {
	p.t.Helper()
	evalIn[string](p, fmt.Sprintf("location.hash = %q", fragment))
	p.do()
}

// back and reload are the browser's buttons.
func (p *tab) back() {
	p.t.Helper()
	evalIn[bool](p, "new Promise((done) => { addEventListener('hashchange', () => done(true), {once: true}); history.back(); })")
	p.do()
}

func (p *tab) reload() {
	p.t.Helper()
	p.do(chromedp.Reload())
	p.wantMatch("main section")
	p.do()
}

// wantInView waits until the top of an element is on the screen.
func (p *tab) wantInView(selector string) {
	p.t.Helper()
	p.want(fmt.Sprintf("((r) => r?.height > 0 && r.top >= 0 && r.top < innerHeight)(%s?.getBoundingClientRect())", firstMatch(selector)))
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
