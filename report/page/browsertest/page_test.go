package browsertest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	st "piscope/internal/sessiontest"
)

func TestPreferences(t *testing.T) {
	t.Parallel()
	eachHand(t, saveReport(t, demoShell(t)), func(p *tab, use func(string)) {
		use("#tools th:first-child button")
		sorted := p.texts("#tools td:first-child")
		use("#theme")
		theme := evalIn[string](p, "document.documentElement.dataset.theme")
		use("nav a[href='#tools']")
		p.reload()
		p.wantInView("#tools")
		p.wantMatch("html[data-theme=" + theme + "] #tools th[aria-sort=ascending]")
		if got := p.texts("#tools td:first-child"); !slices.Equal(got, sorted) {
			p.t.Errorf("after a reload the rows are %q, not %q", got, sorted)
		}
	})
}

// TestFaults shows that a tab's checks can fail, and that the policy is in force.
func TestFaults(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, historyShell(t)))
	evalIn[bool](p, `new Promise((done) => {
		console.error('planted');
		setTimeout(() => { throw new Error('planted'); });
		document.body.append(Object.assign(new Image(), {src: 'missing.png', onerror: () => done(true)}));
	})`)
	p.do()
	faults := strings.Join(p.takeFaults(), "\n")
	for _, want := range []string{"console.error: ", "exception: ", "security: ", "request: "} {
		if !strings.Contains(faults, want) {
			t.Errorf("no %q in\n%s", want, faults)
		}
	}
}

func TestPages(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"history": "fixtures/agent/sessions", "empty history": t.TempDir()}
	for name, file := range reportFixtures {
		pages[name] = file
	}
	for name, target := range pages {
		for _, flag := range []string{"--detail=false", "--detail"} {
			t.Run(name+" "+flag, func(t *testing.T) {
				p := openTab(t, saveReport(t, demoShell(t), target, flag))
				check := func(string) {
					wantAbsent(t, evalIn[string](p, "document.body.innerText"), "NaN", "undefined", "[object ", "Infinity")
					if over := evalIn[int](p, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
						t.Errorf("the page scrolls %d px sideways", over)
					}
				}
				check("")
				p.do(chromedp.EmulateViewport(400, 800))
				if _, single := reportFixtures[name]; single {
					p.click("#event-list .event-row:not(.group)")
					p.eachTab(check)
				}
				check("")
			})
		}
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	// Six events: three of the agent, then a tool's two in another pane, then the end an hour later.
	var events []string
	for i, e := range []struct {
		category, kind, pane string
		second               int64
	}{
		{"agent", "agent_start", "1", 0}, {"agent", "turn_start", "1", 1}, {"agent", "turn_end", "1", 2},
		{"tool", "tool_execution_start", "7", 3}, {"tool", "tool_execution_end", "7", 4}, {"agent", "agent_end", "1", 3600},
	} {
		events = append(events, string(st.Object("id", fmt.Sprint("e", i), "timestamp", st.Now.UnixMilli()+e.second*1000, "category", e.category,
			"type", e.kind, "summary", "s", "payload", st.Object("type", e.kind, "toolCallId", "a", "toolName", pick(e.pane == "7", "quince", "")),
			"origin", st.Object("paneId", e.pane, "tabId", "1", "workspaceId", "1"))))
	}
	p := openTab(t, saveReport(t, shell{}, tempFile(t, "trace.json", "["+strings.Join(events, ",\n")+"]")))
	wantRows := func(numbers ...int) {
		t.Helper()
		p.wantCount(len(numbers), 6)
		got := evalIn[[]int](p, "[...document.querySelectorAll('#event-list .event-row')].map((e) => Number(e.dataset.number))")
		slices.Sort(got)
		if !slices.Equal(got, numbers) {
			t.Errorf("rows %v, want %v", got, numbers)
		}
	}
	wantRows(1, 2, 3, 4, 5, 6)
	p.click("button[data-category=tool]")
	wantRows(4, 5)
	p.click("button[data-category=tool]")
	for _, c := range []struct {
		selector, option string
		rows             []int
	}{{"#event-type", "turn_start", []int{2}}, {"#event-pane", "p7", []int{4, 5}}, {"#event-time", "Last", []int{6}}} {
		p.choose(c.selector, c.option)
		wantRows(c.rows...)
		p.choose(c.selector, "")
	}
	p.click("#event-search")
	p.do(chromedp.KeyEvent("QUINCE"))
	wantRows(4, 5)
	p.do(chromedp.KeyEvent("zz"))
	wantRows()
}

func TestRows(t *testing.T) {
	t.Parallel()
	const call, folded = "#event-list .event-row[data-number='10']", "#event-list .event-row[data-number='8']"
	trace := tempFile(t, "trace.json", st.SteppedTrace())
	p := openTab(t, saveReport(t, shell{}, trace, "--detail"))
	p.wantMatch(call)
	p.want("!" + firstMatch(folded))
	p.click("#event-list .event-row.group[aria-expanded=false]")
	p.wantMatch(folded)
	p.click("#event-list .event-row.group[aria-expanded=true]")
	p.want("!" + firstMatch(folded))
	p.click(call)
	p.click("#event-detail summary")
	p.wantText("#event-detail", `"toolCallId": "a"`)

	p = openTab(t, saveReport(t, shell{}, trace))
	p.click(call)
	p.wantText("#event-detail", "--detail")
}

func TestState(t *testing.T) {
	t.Parallel()
	s := st.New("state", "/w", st.Now)
	s.System(st.System{Content: "Answer in rhyme.", Tools: []st.Tool{{Name: "quince_tool", Description: "Picks."}}})
	s.User("hello")
	s.Reply(st.Reply{Text: "done"})
	p := openTab(t, saveReport(t, historyShell(t, s), "--detail"))
	var names []string
	p.eachTab(func(name string) {
		text := evalIn[string](p, firstMatch("#state")+".innerText")
		names = append(names, name)
		if strings.Contains(text, "Answer in rhyme.") != (name == "System prompt") || name == "Tools" && !strings.Contains(text, "quince_tool") {
			t.Errorf("%s shows\n%s", name, text)
		}
	})
	if want := []string{"System prompt", "Tools", "Context"}; !slices.Equal(names, want) {
		t.Errorf("tabs %q, want %q", names, want)
	}
}

func TestWaterfall(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t), reportFixtures["loop trace"]))
	const labels = "document.querySelector('#waterfall-chart').textContent" // of the axis and the bars
	whole := string(st.JSON(evalIn[string](p, labels)))
	for _, back := range []string{"#zoom-out", "#zoom-reset"} {
		p.click("#zoom-in")
		p.want(labels + " !== " + whole)
		p.click(back)
		p.want(labels + " === " + whole)
	}
}

func TestSessionTable(t *testing.T) {
	t.Parallel()
	var sessions []*st.Session
	for i, dollars := range []int{9, 100, 20} { // in another order as text, and by date
		s := st.Numbered(i + 1)
		s.Name(fmt.Sprintf("costs-%d-", dollars))
		s.Reply(st.Reply{Text: "done", Usage: st.Dollars(dollars)})
		sessions = append(sessions, s)
	}
	p := openTab(t, saveReport(t, historyShell(t, sessions...)))
	column := slices.IndexFunc(p.texts("#session-table th"), func(title string) bool { return strings.Contains(title, "ost") })
	for _, want := range [][]int{{100, 20, 9}, {9, 20, 100}} {
		p.click(fmt.Sprintf("#session-table th:nth-child(%d) button", column+1))
		rows := p.texts("#session-table tbody tr")
		if !slices.EqualFunc(rows, want, func(row string, n int) bool { return strings.Contains(row, fmt.Sprintf("costs-%d-", n)) }) {
			t.Errorf("rows %q, want costs %v", rows, want)
		}
	}
}

func TestMarkup(t *testing.T) {
	t.Parallel()
	const markup = "</script><!--<img src=x onerror=alert(1)>{{data}}</title><script>"
	s := st.Retros("markup", "/w/"+markup, time.Hour, markup)
	s.Name(markup)
	s.Model(st.Model{Provider: "p", ID: markup, Rates: st.Sonnet.Rates})
	s.System(st.System{Content: markup, Tools: []st.Tool{{Name: markup, Description: markup}}})
	s.User("prompt " + markup)
	s.Run(st.Reply{Text: markup}, st.Step{Tool: markup, Result: st.Result{Text: "output " + markup, IsError: true, Duration: time.Second}})
	for name, target := range inEachFormat(t, s, markup) {
		t.Run(name, func(t *testing.T) {
			p := openTab(t, saveReport(t, shell{}, target, "--detail"))
			inert := func(string) { p.want("document.scripts.length === 3 && !document.querySelector('img, [onerror]')") }
			inert("")
			if name == "history" {
				p.wantText("#session-table", markup)
				return
			}
			if name == "session" {
				p.wantText("h1", markup)
				p.want("document.title.startsWith(" + strconv.Quote(markup) + ")")
			}
			p.eachTab(inert)
			for _, kind := range []string{"prompt ", "output "} {
				row := "[...document.querySelectorAll('#event-list .event-row:not(.group)')].find((e) => e.textContent.includes('" + kind + "</script>'))"
				p.want(row)
				p.click(fmt.Sprintf("#event-list .event-row[data-number='%s']", evalIn[string](p, row+".dataset.number")))
				p.wantText("#event-detail", kind+markup)
				inert("")
			}
		})
	}
}

// longSession has 20,000 entries, with about 1 KB of output in each tool result.
func longSession() *st.Session {
	s := st.New("long", "/w", st.Now.AddDate(0, 0, -2))
	for i := range 2000 {
		prompt := s.User(fmt.Sprint("Look into case ", i))
		for j := range 4 {
			s.Run(st.Reply{Text: "Reading the next file."}, st.Step{Tool: "read", Args: st.Object("path", fmt.Sprintf("src/%d/%d.go", i, j)),
				Result: st.Result{Text: strings.Repeat(fmt.Sprintf("line of file %d\n", i), 60), Duration: 40 * time.Millisecond}})
		}
		if i%50 == 49 {
			s.Compact(prompt, st.Summary{Text: "So far, so good."})
		} else {
			s.Reply(st.Reply{Text: "Nothing is wrong."})
		}
	}
	return s
}

// BenchmarkReportOpens measures, by the page's own clock, the time from
// navigation to a drawn event list, and a frame's time while that scrolls.
func BenchmarkReportOpens(b *testing.B) {
	path := saveReport(b, historyShell(b, longSession()), "--detail")
	p := openTab(b, path)
	var open, frame float64
	for b.Loop() {
		p.do(chromedp.Navigate("about:blank"))
		p.do(chromedp.Navigate(p.url))
		p.wantMatch("#event-list .event-row")
		open += evalIn[float64](p, "performance.now()")
		frame += evalIn[float64](p, `(async () => {
			const list = document.querySelector('#event-list'), top = () => list.querySelector('.event-row').dataset.number;
			const frames = 120, before = top();
			list.scrollIntoView({block: 'center', behavior: 'instant'});
			const start = await new Promise(requestAnimationFrame);
			for (let i = 0; i < frames; i++) {
				list.scrollTop += 300;
				await new Promise(requestAnimationFrame);
			}
			if (top() === before) throw new Error('the list did not scroll');
			return (performance.now() - start) / frames;
		})()`)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(open/float64(b.N), "ms/open")
	b.ReportMetric(frame/float64(b.N), "ms/frame")
	b.ReportMetric(float64(len(fileText(b, path)))/1e6, "MB")
}
