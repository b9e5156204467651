package browsertest

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	st "piscope/internal/sessiontest"
)

func TestSubAgents(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t), "8b7a15d3"))
	want := strings.Fields(`trace-rounding claude-haiku-4-5 completed $0.0181 check-invoices claude-haiku-4-5 completed $0.0113
		review-total claude-sonnet-4-6 completed $0.0298`)
	if got := p.texts("#agents td"); !slices.Equal(got, want) {
		t.Errorf("the sub-agents are %q", got)
	}
	p.click("#agents a")
	p.wantText(".revealed .step-agent", "No steps: no session file")

	p = openTab(t, saveReport(t, demoShell(t), "5f19d84c", "--detail"))
	p.wantText("#summary .tile", "$0.0547")
	p.want(`![...document.querySelectorAll('#summary a')].some((a) => a.textContent === '$0')`)
	p.click("#agents a")
	p.wantText(".revealed .step-agent .step-head", "claude-haiku-4-5")
	p.click(".revealed .step-agent summary")
	p.wantText(".step-agent .entry-prompt", "Find where API keys are checked")
	p.want("document.querySelectorAll('.step-agent .entry-reply').length === 3 && !" + firstMatch(".step-agent a"))
	p.click("#agents tr:last-child a")
	p.wantText(".revealed .step-agent", "its session file was not found")
}

func TestASubAgentsFileIsMaskedAndWithheld(t *testing.T) {
	t.Parallel()
	const ofParent, ofChild = "q7Lm!x29Tz", "w4Rk!p83Vn"
	start := st.Now.Add(-time.Hour)
	parent := st.New("parent", "/w", start)
	parent.User("DB_PASSWORD=" + ofParent)
	var children []*st.Session
	delegate := func(name string) *st.Session {
		child := st.New(name, "/w", parent.Now().Add(time.Second))
		child.Parent = parent.Path()
		child.User("task of " + name + " with " + ofParent)
		child.Reply(st.Reply{Text: "API_TOKEN=" + ofChild, Usage: st.Dollars(2)})
		run := st.Object("agent", name, "exitCode", 0, "sessionFile", child.Path(), "usage", child.Spent())
		parent.Run(st.Reply{Usage: st.Dollars(1)}, st.Step{Tool: "subagent", Result: st.Result{Text: "got " + ofChild, Details: st.Object("results", []json.RawMessage{run})}})
		children = append(children, child)
		return child
	}
	kept := delegate("kept")
	fork := kept.Leaf()
	kept.User("second thoughts")
	kept.BranchTo(fork)
	kept.Bash(st.Bash{Command: "cat diary", Output: "dear reader", Excluded: true})
	fork = parent.Leaf()
	delegate("dropped")
	parent.BranchTo(fork)
	parent.Reply(st.Reply{Text: "done", Usage: st.Dollars(1)})

	sh := historyShell(t, append(children, parent)...)
	for _, test := range []struct {
		flags        []string
		holds, lacks []string
	}{
		{nil, nil, []string{"task of", "second thoughts", "diary"}},
		{[]string{"--detail"}, []string{"task of kept"}, []string{"task of dropped", "second thoughts", "diary", "dear reader"}},
		{[]string{"--detail", "--keep", "everything"}, []string{"task of dropped", "second thoughts", "dear reader"}, nil},
	} {
		file := saveReport(t, sh, append(test.flags, "parent")...)
		page, err := os.ReadFile(file)
		must(t, err)
		wantAbsent(t, string(page), append(test.lacks, ofParent, ofChild)...)
		for _, text := range test.holds {
			if !strings.Contains(string(page), text) {
				t.Errorf("with %q the page lacks %q", test.flags, text)
			}
		}
		openTab(t, file).wantText("#summary .tile", "$7.00") // three replies, and two runs of $2
	}
}

// rewound has one turn: a script with two failed calls, a hidden failure, a failure that a rewind left, and one that stands.
func rewound() *st.Session {
	s := st.New("rewound", "/w", st.Now.Add(-time.Hour))
	run := func(tool, command string, result st.Result) {
		s.Run(st.Reply{Usage: st.Dollars(1)}, st.Step{Tool: tool, Args: st.Object("command", command), Result: result})
	}
	s.User("go")
	run("codemode", "script", st.Result{Text: "ran", Nested: []st.Nested{{Name: "read"}, {Name: "read", Error: "no file a.txt"}, {Name: "query", Error: "no table b"}}}) // lines 3 and 4
	run("bash", "go test ./... | tail", st.Result{Text: "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tx\t0.01s"})
	fork := s.Leaf()
	run("bash", "make old", st.Result{Text: "old trouble", IsError: true}) // lines 7 and 8
	s.BranchTo(fork)
	run("bash", "make new", st.Result{Text: "\x1b[1;31mnew\x1b[0m\x1b[K trouble", IsError: true})
	return s
}

func TestFailuresAgree(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, historyShell(t, rewound()), "--detail"))
	for _, fact := range []string{"2 failed calls", "2 failed nested calls", "1 hidden failure", "1 request abandoned"} {
		p.wantText(".turn > summary", fact)
	}
	const tile = "#summary a[href*='events=failed']"
	p.wantText(tile, "2 of 4")
	p.click(tile)
	p.want(firstMatch("#event-count") + ".textContent.startsWith('2 of ')")
	p.click(".event-row:last-child")
	p.wantText("#event-detail", "A rewind left this behind")
	p.wantText("#event-detail", "Its text is left out (abandoned branch)")
	p.wantText("#tools", "(text left out)")
	p.reload()
	p.wantText("#event-detail", "A rewind left this behind")
	p.visit("tool=bash&events=failed")
	p.wantText("#event-count", "2 failed calls")
	p.visit("events=failed")
	p.wantText("#event-count", "2 failed calls · 2 failed nested calls")
	p.click(".event-row")
	p.wantText("#event-detail .event-text", "no file a.txt")

	p.visit("turn=1")
	if got := p.texts(".turn-failures a"); !slices.Equal(got, []string{"line 4", "line 6", "line 8", "line 10"}) {
		t.Errorf("the turn failed at %q", got)
	}
	if got := p.texts("[data-line='4'] .failed pre, [data-line='10'] pre"); !slices.Equal(got, []string{"no file a.txt", "no table b", "new trouble"}) {
		t.Errorf("the failures say %q", got)
	}
	p.want("document.querySelectorAll('.entry.abandoned').length === 1")
	p.wantText(".entry[data-line='7']", "abandoned")
	wantAbsent(t, strings.Join(p.texts("main"), ""), "old trouble")
	if faults := p.followLinks().Faults; len(faults) > 0 {
		t.Error(faults)
	}
}

func TestALoopTraceTellsItsToolsByItsRequests(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t), tempFile(t, "trace.json", `[
{"id":"a","timestamp":1782122153758,"category":"agent","type":"before_agent_start","summary":"","payload":{"systemPrompt":"Be brief."}},
{"id":"b","timestamp":1782122153759,"category":"provider","type":"before_provider_request","summary":"",
 "payload":{"payload":{"tools":[{"type":"function","function":{"name":"lookup","description":"Finds a word."}}]}}}]`)))
	p.click("#state-tab-tools")
	p.reload()
	p.wantText("#state-tools:not([hidden])", "1 declared tool")
	p.wantText("#state-tools tbody", "lookup")
}

func TestLargestStepsAreInRange(t *testing.T) {
	t.Parallel()
	s := st.New("growing", "/w", st.Now.Add(-72*time.Hour))
	for i, words := range []int{10, 9000, 8000, 100, 300} {
		if i == 3 {
			s.Wait(60 * time.Hour)
		}
		s.User(strings.Repeat("word ", words))
		s.Reply(st.Reply{Text: "yes"})
	}
	p := openTab(t, saveReport(t, historyShell(t, s), "growing", "--since", "24h"))
	if got := p.texts("#context-steps a[href^='#line']"); !slices.Equal(got, []string{"line 10", "line 8"}) {
		t.Errorf("the largest steps are at %q", got)
	}
	if faults := p.followLinks().Faults; len(faults) > 0 {
		t.Error(faults)
	}

	p.do(chromedp.EmulateViewport(390, 800)) // where a cell is headed by its column's title
	p.want("!getComputedStyle(" + firstMatch("#turn-ranking td") + ", '::before').content.includes('Turn')")
}
