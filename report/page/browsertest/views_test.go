package browsertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	st "piscope/internal/sessiontest"
)

// failingSession has 3 failures in 13 calls of bash, each in other words, and 1 in 1 of lint.
func failingSession() *st.Session {
	s := st.New("failing", "/w", st.Now.AddDate(0, 0, -1))
	s.Model(st.Sonnet)
	s.User("Start the quince server.")
	for i := range 13 {
		result := st.Result{Text: "fine"}
		if i < 3 {
			result = st.Result{Text: fmt.Sprintf("\x1b[31mError: connect ECONNREFUSED port 543%d\x1b[0m\n\nCommand exited with code 1", i), IsError: true}
		}
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", pick(i < 4, "serve --medlar", fmt.Sprint("ls ", i))), Result: result})
	}
	s.Run(st.Reply{}, st.Step{Tool: "lint", Result: st.Result{Text: "untidy", IsError: true}})
	s.Reply(st.Reply{Text: "The damson is up."})
	return s
}

func TestLatestErrors(t *testing.T) {
	t.Parallel()
	sh := historyShell(t, failingSession(), st.Numbered(1, "hello"))
	for _, detail := range []bool{false, true} {
		p := openTab(t, saveReport(t, sh, fmt.Sprint("--detail=", detail)))
		p.click("#tools a[href='#calls=bash']")
		places := evalIn[[]string](p, "[...document.querySelectorAll('#calls-detail .passage .place')].map((e) => e.hash)")
		if len(places) != 3 {
			t.Fatalf("the latest errors are %q", places)
		}
		for i, place := range places {
			p.visit(place)
			p.wantText("#sheet-place", "bash failed")
			text := p.texts("#sheet-place")[0]
			if own := fmt.Sprintf("ECONNREFUSED port 543%d\n", 2-i); strings.Contains(text, own) != detail || strings.Contains(text, "[31m") {
				t.Errorf("with --detail=%t, %s shows %q", detail, place, text)
			}
		}
	}
}

func TestErrorsSortByCountAndByRate(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, historyShell(t, failingSession())))
	for _, c := range [][2]string{{"Rate", "lint"}, {"Errors", "bash"}} {
		p.click(fmt.Sprintf("#tools th:nth-child(%d) button", 1+slices.Index(p.texts("#tools th"), c[0])))
		p.reload()
		p.wantText("#tools th[aria-sort=descending]", c[0])
		p.wantText("#tools td", c[1])
	}
}

func TestSessionOpensWithItsReview(t *testing.T) {
	t.Parallel()
	sh := historyShell(t, failingSession())
	p := openTab(t, saveReport(t, sh, "--detail"))
	for _, text := range []string{"Start the quince server.", "The damson is up.", "a command kept failing", "serve --medlar"} {
		p.wantText("main section:first-of-type#review", text)
	}
	p.click("#review .passage .place")
	p.wantAt("#line=5")

	bare := saveReport(t, sh)
	wantAbsent(t, fileText(t, bare), "quince", "damson", "medlar", "ECONNREFUSED")
	openTab(t, bare).wantText("#review", "a command kept failing")
}

func TestLimitsSection(t *testing.T) {
	t.Parallel()
	s := failingSession()
	s.User("Go on.")
	s.Reply(st.Reply{Stop: "error", Error: "Your credit balance is too low to access the Anthropic API."})
	s.Wait(time.Hour)
	for _, sh := range []shell{historyShell(t, s), historyShell(t, s, st.Numbered(1, "hello"))} {
		p := openTab(t, saveReport(t, sh, "--detail"))
		p.wantText("#limits", "out of credit")
		p.wantText("#limits", "credit balance is too low")
		p.wantText("#limits", "in 15 requests")
		bare := saveReport(t, sh)
		wantAbsent(t, fileText(t, bare), "credit balance", "medlar", "ECONNREFUSED")
		openTab(t, bare).wantText("#limits", "out of credit")
	}
}

func TestCopyAndShowMore(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t)))
	evalIn[bool](p, "(navigator.clipboard.writeText = async (text) => { window.copied = text; }), true")
	p.enter("#why .paste button")
	p.wantText("#why .paste button", "Copied")
	p.want("JSON.parse(window.copied).mcpServers.browser.enabled === false")

	p.enter("#why .scroll + div button")
	p.want("document.activeElement === document.querySelector('#why tbody').rows[8]")
	p.do(chromedp.KeyEvent("\t"))
	p.want("document.activeElement === document.querySelector('#why tbody').rows[8].querySelector('a')")
	if got := evalIn[string](p, "marked('~', fmt.cost(0.00001)) + marked('~', fmt.cost(1))"); got != "<$0.0001~$1.00" {
		t.Errorf("estimates are %q", got)
	}
}

func TestRowsAreInTheTerminalsOrder(t *testing.T) {
	t.Parallel()
	sh, file := demoShell(t), reportFixtures["unpriced"]
	p := openTab(t, saveReport(t, sh, file))
	rest, names := sh.ok(t, "why", "--all", "--format", "markdown", file), p.texts("#why .card:first-of-type tbody td:first-child")
	if len(names) < 3 {
		t.Fatalf("the sources are %q", names)
	}
	for _, name := range names {
		var found bool
		if _, rest, found = strings.Cut(rest, "| "+name+" |"); !found {
			t.Fatalf("%q is out of order in %q", name, names)
		}
	}
}

func TestFiguresCanBeReadOnAPhone(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t)))
	p.do(chromedp.EmulateViewport(390, 800))
	p.want("((e) => e.scrollWidth === e.clientWidth)(" + firstMatch("#by-model .scroll") + ")")
	evalIn[bool](p, `document.querySelector('main').append(...table(['A', 'B', 'C', 'In plan 1'].map((title, i) => ({title, number: i < 3, wide: i === 3, cell: () => 'yes'})), [0])), true`)
	p.want(`getComputedStyle(` + firstMatch("main > .scroll td.wide") + `, '::before').content.includes('In plan 1')`)
}
