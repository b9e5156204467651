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

// steepSession has 404 requests, so that each is about a pixel wide, and a reply with no usage.
// The second request is the first to carry line 5, a result of 20,000 tokens by chars/4, and
// grows by 30,010: the 10 of the first reply and 30,000 for that result. The last misses the cache.
func steepSession() *st.Session {
	s := st.New("steep", "/w", st.Now.AddDate(0, 0, -1))
	s.Model(st.Sonnet)
	sent := 0
	grow := func(by int) *st.Usage {
		sent += by
		return st.Sonnet.Price(0, 10, sent-by, by)
	}
	s.User("Read it.")
	s.Run(st.Reply{Usage: grow(1000)}, st.Step{Tool: "read", Args: st.Object("path", "big.txt"), Result: st.Result{Text: strings.Repeat("abc ", 20000)}})
	s.Run(st.Reply{Usage: grow(30010)}, st.Step{Tool: "bash", Args: st.Object("command", "make"), Result: st.Result{Text: "no rule", IsError: true}})
	for range 401 {
		s.Reply(st.Reply{Text: "Yes.", Usage: grow(20)})
		s.User("Go on.")
	}
	s.Reply(st.Reply{Stop: "aborted"})
	s.Wait(2 * time.Hour)
	s.User("Again.")
	s.Reply(st.Reply{Text: "Done.", Usage: st.Sonnet.Price(0, 10, 0, sent+20)})
	return s
}

// wantAt waits for an address, and for its end to be in view.
func (p *tab) wantAt(fragment string) {
	p.t.Helper()
	p.want(fmt.Sprintf("location.hash === %q", fragment))
	p.want("((r) => r?.bottom > 0 && r.top < innerHeight)(document.querySelector('.revealed')?.getBoundingClientRect())")
}

func TestRequest(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, historyShell(t, steepSession())), func(p *tab, use func(string)) {
		if strings.Contains(p.t.Name(), "keyboard") {
			use("#context-chart")
		} else {
			use("#context-chart .mark-step circle")
		}
		p.want("location.hash === '#request=2'")
		p.wantText("#request-detail", "It sent 31,010 tokens, 30,010 more than the request before.")
		p.wantInView("#request-detail")
		if got, want := p.texts("#request-detail tbody tr:first-child td"), []string{"read result: big.txt", "~30k", "line 5"}; !slices.Equal(got, want) {
			p.t.Errorf("the largest addition is %q, want %q", got, want)
		}
		if strings.Contains(p.t.Name(), "touch") {
			p.wantInView(".tooltip")
			p.wantText(".tooltip", "Request 2: 31,010 tokens (+30,010)")
		}
		use("#request-detail tbody a")
		p.wantAt("#line=5")
		p.wantMatch("#request-detail[hidden]")
		p.back()
		p.reload()
		p.wantInView("#request-detail")
		use("#request-detail a[href='#request=3']")
		p.wantText("#request-detail", "20 more than")
		use("#context-steps tbody a")
		p.wantAt("#request=2")
	})
}

func TestSessionFigures(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, historyShell(t, steepSession())), func(p *tab, use func(string)) {
		use("#summary .tile:first-child a")
		p.wantInView("#why")
		use("#why a[href='#source=read+results']")
		p.wantText("#source-detail", "read result: big.txt")
		use("#source-detail a.place")
		p.wantAt("#line=5")

		use("#cache a[href='#cause=idle']")
		p.wantText("#cause-detail", "idle 2h 00m")
		use("#cause-detail a[href='#request=404']")
		p.wantText("#request-detail", "It missed the cache and paid again for 39,030 tokens")

		use(".context-end td a")
		p.wantInView("#state-context")
		use("#state-context a.place")
		p.wantAt("#line=5")

		for _, errors := range []string{"#tools a[href*=failed]", "#summary .tile small a"} { // neither counts the aborted reply
			use(errors)
			p.wantInView("#events")
			p.want("document.querySelector('#event-count').textContent.startsWith('1 of ')")
		}
	})
}

func TestHistoryFigures(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, demoShell(t), "fixtures/agent/sessions"), func(p *tab, use func(string)) {
		use("#summary .tile small a")
		p.wantInView("#tools")
		use("#tools a[href='#server=harbor-db']")
		p.wantText("#server-detail", "harbor-db: 8 calls, 1 error")
		use("#server-detail td.number a")
		p.wantText("#calls-detail", "mcp__harbor_db__describe_table: 3 calls, 1 error")
		use("#calls-detail a.place")
		p.wantMatch("dialog[open] #sheet-title code")
		p.back()
		use("#calls-detail a[href^='#source=']")
		p.wantInView("#source-detail")
		use("#source-detail a.place")
		p.wantMatch("dialog[open] #sheet-title code")
		p.back()
		p.wantInView("#source-detail")
		use("#source-detail .drawer-head a")
		p.wantMatch("#source-detail[hidden]")
		p.wantInView("#calls-detail a[href^='#source=']") // the link that opened it
	})
}

func TestFigureWording(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, historyShell(t, steepSession())))
	p.wantText("#summary .tile:nth-child(4) strong", "404")
	p.wantText("#summary .tile:nth-child(4)", "1 more failed")
	p.click(".context-end td a")
	p.wantText("#state-context", "line 5 is ~20k here and ~30k there")
	if got, want := evalIn[string](p, "[fmt.tokens(-30863), fmt.duration(-90000), fmt.percent(-0.25), fmt.duration(9930264)].join()"), "-30.9k,-1m 30s,-25.0%,2h 46m"; got != want {
		t.Errorf("amounts are %q, want %q", got, want)
	}
	for _, key := range []string{"request", "source", "cause"} {
		evalIn[string](p, fmt.Sprintf("location.hash = '%s=9999'", key))
		p.wantText("#"+key+"-detail", "No such "+key)
	}
	p.do(chromedp.EmulateViewport(390, 800))
	p.want("[...document.querySelectorAll(':is(#context, #why, #cache, #tools) .scroll')].every((e) => e.scrollWidth <= e.clientWidth)")
}

func TestCompaction(t *testing.T) {
	t.Parallel()
	s := st.New("cut", "/w", st.Now.AddDate(0, 0, -1))
	s.Model(st.Sonnet)
	s.User(strings.Repeat("abc ", 40000))
	s.Reply(st.Reply{Text: "Read."})
	s.Compact(s.User("Go on."), st.Summary{Text: "A long text was read."}) // line 6
	s.Reply(st.Reply{Text: "Done."})
	p := openTab(t, saveReport(t, historyShell(t, s)))
	evalIn[string](p, "location.hash = 'request=2'")
	p.wantText("#request-detail", "fewer than the request before")
	p.wantText("#request-detail", "Removed by the compaction\t-~53.3k") // the test provider counts 3 characters a token
	p.click("#request-detail .notice a")
	p.wantAt("#line=6")
}
