package browsertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	st "piscope/internal/sessiontest"
)

// wantCosts checks the first two cells of each row of a table.
func (p *tab) wantCosts(selector string, want ...string) {
	p.t.Helper()
	p.want(fmt.Sprintf("[...document.querySelectorAll(%s)].map((r) => r.cells[0].innerText + ' ' + r.cells[1].innerText).join() === %s",
		st.JSON(selector+" tbody tr"), st.JSON(strings.Join(want, ","))))
}

func TestSheet(t *testing.T) {
	t.Parallel()
	const row = "#session-table a[href='#session=7c1e4b52']"
	eachHand(t, saveReport(t, demoShell(t)), func(p *tab, use func(string)) {
		p.click("#session-filter")
		p.do(chromedp.KeyEvent("7c1e"))
		p.reload()
		p.want("document.querySelectorAll('#session-table tbody tr').length === 1")
		use(row)
		p.wantInView("#sheet-title")
		use("#sheet-close")
		p.wantMatch("#sheet:not([open])")
		p.wantInView(row)

		use(row)
		line := strings.TrimPrefix(p.texts("#sheet-items .place")[0], "line ")
		use("#sheet-items .place")
		p.reload()
		p.wantInView("#sheet-place")
		p.wantText("#sheet-place", "read result: logs/")
		p.wantText("#sheet-place .command", "piscope show 7c1e4b52:"+line)
		p.want("document.querySelector('#sheet').scrollWidth <= document.querySelector('#sheet').clientWidth")
		p.back()
		p.want("!document.querySelector('#sheet-place') && document.querySelector('#sheet').open")
		p.do(chromedp.KeyEvent(kb.Escape))
		p.want("location.hash === '#find=7c1e' && !document.querySelector('#sheet').open")

		use("#agent-tree a[href='#session=5f19d84c']")
		p.wantText("#sheet-left-out", "sub-agents")
		use("#sheet a[href='#session=a7305e9b']")
		p.wantText("#sheet-title", "a7305e9b")
	})
}

// TestHistoryPlaces follows every place, and runs the command that it ends at.
func TestHistoryPlaces(t *testing.T) {
	t.Parallel()
	t.Run("own history", func(t *testing.T) { followPlaces(t, demoShell(t)) })
	t.Run("named folder", func(t *testing.T) {
		followPlaces(t, shell{Cwd: demoShell(t).Cwd}, "fixtures/agent/sessions")
	})
}

func followPlaces(t *testing.T, sh shell, targets ...string) {
	t.Helper()
	p := openTab(t, saveReport(t, sh, append(targets, "--detail")...))
	for _, section := range []string{"#why", "#cache", "#tools", "#retros"} {
		places := evalIn[[]string](p, fmt.Sprintf("[...document.querySelectorAll('%s .place')].map((e) => e.hash ?? '')", section))
		if len(places) == 0 || slices.Contains(places, "") {
			t.Fatalf("%s has the places %q", section, places)
		}
		for _, place := range places {
			evalIn[string](p, "location.hash = "+string(st.JSON(place)))
			_, line, _ := strings.Cut(place, "line=")
			p.wantText("#sheet-place h3", "At line "+line)
			p.wantMatch("#sheet-place dd")
			wantAbsent(t, p.texts("#sheet")[0], "NaN", "undefined", "[object ", "null")
			commands := p.texts("#sheet-place .command") // a tip can have text to paste before it
			sh.ok(t, strings.Fields(commands[len(commands)-1])[1:]...)
		}
	}
}

func TestJoinedHistory(t *testing.T) {
	t.Parallel()
	// The second session's first retrospective is a copy.
	joined := slices.Concat(st.Retros("first-11", "/w", 2*time.Hour, "a").Bytes(), st.Retros("second-2", "/w", time.Hour, "a", "b").Bytes())
	p := openTab(t, saveReport(t, shell{}, tempFile(t, "all.jsonl", string(joined))))
	got := p.texts("#retros .place")
	if slices.Sort(got); !slices.Equal(got, []string{"first-11:2", "second-2:5"}) {
		t.Errorf("the places are %q", got)
	}
}

func TestPlans(t *testing.T) {
	t.Parallel()
	long, _ := twoDays()
	sh := historyShell(t, long, st.Talkative("wordy", func(kind string) string { return kind }))
	printed := sh.ok(t, "whatif")
	eachHand(t, saveReport(t, sh), func(p *tab, use func(string)) {
		use("#plan-1 summary")
		p.reload()
		p.wantInView("#plan-1[open]")
		commands := p.texts("#plan-1 .command")
		if len(commands) < 2 {
			p.t.Fatalf("no step in %q", commands)
		}
		for _, text := range append(commands[:len(commands)-1], p.texts("#plan-1 summary strong, #plan-1 dd:first-of-type")...) {
			if !strings.Contains(strings.Join(strings.Fields(printed), " "), strings.Join(strings.Fields(text), " ")) {
				p.t.Errorf("whatif does not print %q:\n%s", text, printed)
			}
		}
	})
}

// twoDays has $3 and then, a day later, $5 in one session, and $20 on that later day in another.
func twoDays() (long, short *st.Session) {
	day := time.Date(2026, 7, 4, 12, 0, 0, 0, time.UTC)
	long, short = st.New("aaaaaaaa-1", "/w/apples", day.AddDate(0, 0, -1)), st.New("bbbbbbbb-2", "/w/beans", day)
	long.Name("long")
	short.Name("short")
	short.Model(st.Model{Provider: "p", ID: "quince", Rates: st.Sonnet.Rates})
	for _, turn := range []struct {
		s       *st.Session
		dollars int
	}{{long, 3}, {long, 5}, {short, 20}} {
		turn.s.User("go on")
		turn.s.Reply(st.Reply{Text: "done", Usage: st.Dollars(turn.dollars)})
		turn.s.Wait(24 * time.Hour)
	}
	return long, short
}
