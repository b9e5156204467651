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

// thirtyTurns has a turn of $40 far down its list, and before that one with a failed call and an edit.
func thirtyTurns() *st.Session {
	s := st.New("turns", "/w", st.Now.Add(-time.Hour))
	s.System(st.System{Content: "Answer in rhyme."}) // line 2
	for n := 1; n <= 30; n++ {
		s.User(fmt.Sprintf("prompt %d.", n))
		if n == 20 { // its prompt is line 41
			var output strings.Builder
			for i := range 2000 {
				fmt.Fprintf(&output, "row %d\n", i)
			}
			s.Run(st.Reply{Usage: st.Dollars(2)},
				st.Step{Tool: "edit", Args: st.Object("path", "/w/a.go", "oldText", "same\nold", "newText", "same\nnew")},
				st.Step{Tool: "bash", Args: st.Object("command", "make"), Result: st.Result{Text: output.String() + "Command exited with code 2", IsError: true}})
		}
		s.Reply(st.Reply{Text: fmt.Sprintf("answer %d.", n), Usage: st.Dollars(pick(n == 25, 40, 1))})
	}
	return s
}

func TestRanking(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, historyShell(t, thirtyTurns()), "--detail"), func(p *tab, use func(string)) {
		const first, costliest = "#turn-ranking tbody tr:first-child", ".turn[data-turn='25'][open]"
		p.want("!" + firstMatch(".turn[data-turn='25'], .entry"))
		p.wantText(first, "$40.00")
		use(first + " a")
		p.wantInView(costliest)
		p.wantText(costliest+" .entry-reply", "answer 25.")
		p.wantText(costliest+" .entry-reply .step-cost", "$40.00")
		p.reload()
		p.wantInView(costliest)

		use(".turn[data-turn='26'] > summary")
		p.wantText(".turn[data-turn='26'] .entry-prompt", "prompt 26.")
		p.reload()
		p.wantInView(".turn[data-turn='26'][open]")
		use("#turn-list > .earlier")
		p.want("document.querySelectorAll('.turn').length === 31")

		use("#turn-ranking th:first-child button")
		p.wantText(first, "prompt 1.")
	})
}

func TestFailedTurns(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, historyShell(t, thirtyTurns()), "--detail"), func(p *tab, use func(string)) {
		const failure = ".step-result.failed.revealed[data-line='44']"
		use("#turns-failed")
		p.reload()
		p.wantText("#turn-count", "1 turn, $3.00")
		if got := p.texts(".turn-number, #turn-ranking a"); !slices.Equal(got, []string{"Turn 20", "Turn 20"}) {
			p.t.Errorf("the turns with failures are %q", got)
		}
		use(".turn > summary")
		use(".turn-failures a")
		p.wantInView(failure)
		p.wantText(failure, "row 1999\nCommand exited with code 2")
		use(failure + " .step-raw")
		p.wantInView("#event-detail")
		p.wantText("#event-detail", `"role": "toolResult"`)
		p.back()
		p.wantInView(failure)

		p.visit("line=3") // which the filter hides
		p.wantInView(".entry-prompt.revealed")
		p.wantText("#turn-count", "30 turns, $71.00")
	})
}

// TestEveryLine follows each link to a line in the page of each format.
func TestEveryLine(t *testing.T) {
	t.Parallel()
	browserProgram(t) // or only the subtests would skip
	paths := map[string]string{"talkative": saveReport(t, historyShell(t, st.Talkative("loud", strings.ToUpper)))}
	for name, file := range reportFixtures {
		paths[name] = saveReport(t, demoShell(t), file, "--detail")
	}
	followed := 0
	for name, path := range paths {
		t.Run(name, func(t *testing.T) {
			p := openTab(t, path)
			p.do(chromedp.EmulateViewport(390, 800))
			for _, line := range evalIn[[]string](p, `[...new Set([...document.querySelectorAll('a[href^="#line="]')].map((a) => a.hash.slice(6)))]`) {
				p.visit("line=" + line)
				p.want(fmt.Sprintf("location.hash === '#raw=%s' || %s?.dataset.line === '%[1]s'", line, firstMatch("#conversation .revealed")))
				p.wantInView(".revealed")
				followed++
			}
			wantAbsent(t, strings.Join(p.texts(".step-head, .turn .step-facts, .step-gap, #turn-ranking"), " "), "NaN", "undefined", "[object ")
			p.want("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
			p.visit("line=99999")
			p.wantInView("#turn-absent")
		})
	}
	if followed < 20 {
		t.Errorf("only %d links lead to a line", followed)
	}
}

func TestTurnText(t *testing.T) {
	t.Parallel()
	const markup = "<img src=x onerror=alert(1)></script>"
	s := thirtyTurns()
	s.User(markup)
	s.Run(st.Reply{Text: markup}, st.Step{Tool: "edit", Args: st.Object("path", markup, "oldText", "a", "newText", markup), Result: st.Result{Text: markup}})
	s.Label(s.Leaf(), "mark") // line 69, which is no step
	listing := "\n" + strings.Repeat("one é line\n", 150)
	s.Run(st.Reply{}, st.Step{Tool: "ls", Result: st.Result{Text: listing}})
	p := openTab(t, saveReport(t, historyShell(t, s), "--detail"))
	p.visit("turn=31")
	if n := strings.Count(strings.Join(p.texts(".revealed .turn-body"), ""), markup); n != 5 {
		t.Errorf("the markup is text in %d places, want 5", n)
	}
	p.want("!" + firstMatch("img"))
	p.visit("line=69")
	p.want("location.hash === '#raw=69'")
	p.back()
	p.want("location.hash === '#turn=31'")

	p.visit("line=71") // whose text is that of its payload
	p.click(".revealed button.step-gap")
	if got := p.texts(".revealed pre"); !slices.Equal(got, []string{strings.TrimSpace(listing)}) {
		t.Errorf("the listing is %q", got)
	}

	p.visit("line=2")
	p.wantText(".entry-systemPrompt.revealed", "Answer in rhyme.")
	p.visit("line=42")
	p.wantText(".revealed .step-call .step-title", "edit a.go")
	if got := p.texts(".revealed .diff-line:is(.removed, .added)"); !slices.Equal(got, []string{"-old\n", "+new\n"}) {
		t.Errorf("the diff is %q", got)
	}
	p.click("[data-line='44'] button.step-gap")
	p.wantText("[data-line='44']", "row 99\n")
	p.wantText("[data-line='44']", "1,801 lines left out") // of 2,001, with 100 kept at each end

	p = openTab(t, saveReport(t, historyShell(t, s)))
	p.visit("line=44")
	p.wantText(".revealed", "Failed")
	p.wantText(".turn[open] .turn-cost", "$3.00")
	p.want("!" + firstMatch("#conversation pre"))
}
