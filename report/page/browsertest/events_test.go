package browsertest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	st "piscope/internal/sessiontest"
)

// failingReport has 126 events: a prompt, 40 reads of three events each, a failed
// bash (122 to 124), a failed request and a reply. Every read says "failed".
func failingReport(t *testing.T) string {
	t.Helper()
	s := st.New("failing", "/w", st.Now.Add(-time.Hour))
	s.User("fix it")
	for i := range 40 {
		s.Run(st.Reply{Text: "Reading."}, st.Step{Tool: "read", Args: st.Object("path", fmt.Sprint(i, ".go")), Result: st.Result{Text: "nothing failed"}})
	}
	output := "first line\n" + strings.Repeat("a line in the middle\n", 900) + "Command exited with code 7"
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "make quince"), Result: st.Result{Text: output, IsError: true, Duration: 10 * time.Minute}})
	s.Reply(st.Reply{Stop: "error", Error: "overloaded"})
	s.Reply(st.Reply{Text: "done"})
	return saveReport(t, historyShell(t, s), "--detail")
}

func eventRow(number int) string {
	return fmt.Sprintf("#event-list .event-row[data-number='%d']", number)
}

func (p *tab) wantEventRows(want ...int) {
	p.t.Helper()
	if got := evalIn[[]int](p, "[...document.querySelectorAll('#event-list .event-row')].map((e) => Number(e.dataset.number))"); !slices.Equal(got, want) {
		p.t.Errorf("rows %v, want %v", got, want)
	}
}

func TestFailedEvents(t *testing.T) {
	t.Parallel()
	eachHand(t, failingReport(t), func(p *tab, use func(string)) {
		use("#event-failed")
		p.wantText("#event-count", "2 of 126 events · 1 failed call · 1 failed or aborted request")
		p.wantEventRows(124, 125)
		use(pick(strings.Contains(p.t.Name(), "keyboard"), "#event-list", eventRow(124)))
		for _, text := range []string{"make quince", "first line\na line in the middle\n", "middle\nCommand exited with code 7"} {
			p.wantText("#event-detail", text)
		}
		wantAbsent(t, evalIn[string](p, firstMatch("#event-detail")+".innerText"), `\n`, "toolResult")
		use("#event-detail .event-text button")
		p.wantText("#event-detail", "[14937 characters left out]") // of 11 + 900 × 21 + 26
		use("#event-detail summary")
		p.wantText("#event-detail", `"role": "toolResult"`)

		use("#event-detail a[href='#event=123']")
		p.wantMatch(eventRow(123) + "[aria-selected=true]")
		p.wantInView("#event-detail")
		for _, step := range []func(){p.back, p.reload} {
			step()
			p.wantEventRows(124, 125)
			p.wantText("#event-detail", "code 7")
			p.wantInView("#event-detail")
		}
		use("#event-detail a[href='#line=84']")
		p.wantText("#conversation .revealed", "code 7")
		p.wantInView("#conversation .revealed")
		p.back()
		p.wantInView("#event-detail a[href='#line=84']:focus")
		use("#event-detail a[href='#tool=bash']")
		p.wantEventRows(123, 124)
		p.wantInView("#event-count")
	})
}

// A trace tells of one failure in several events.
func TestFailuresOnce(t *testing.T) {
	t.Parallel()
	s := st.New("once", "/w", st.Now)
	s.User("go")
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "false"), Result: st.Result{Text: "no", IsError: true}})
	s.Reply(st.Reply{Stop: "error", Error: "overloaded"})
	targets := inEachFormat(t, s, "stored")
	for _, format := range []string{"trace", "stream"} {
		p := openTab(t, saveReport(t, shell{}, targets[format]))
		p.visit("events=failed")
		p.want(firstMatch("#event-count") + ".textContent.endsWith('events · 1 failed call · 1 failed or aborted request')")
	}
}

func TestEventAddresses(t *testing.T) {
	t.Parallel()
	p := openTab(t, failingReport(t))
	p.choose("#event-type", "prompt")
	for fragment, want := range map[string]string{
		"events=failed": "2 of 126", "tool=read": "80 of 126 events · 40 calls", "tool=read&events=failed": "0 of 126",
		"tool=bash&events=failed": "1 of 126", "tool=absent": "0 of 126 events · 0 calls",
	} {
		p.visit(fragment)
		p.wantText("#event-count", want)
		p.wantInView("#event-count")
	}
	// The header is line 1 and the prompt line 2; each call then takes two lines.
	for fragment, want := range map[string]string{
		"raw=84": `"role": "toolResult"`, "raw=83": `"type": "toolCall"`, "raw=999": "nearest before it, on line 86",
		"raw=1": "no event on or before line 1", "event=125": "overloaded", "event=127": "no event 127",
	} {
		p.visit(fragment)
		p.wantText("#event-detail", want)
		p.wantInView("#event-detail")
	}
}

func TestEventPlace(t *testing.T) {
	t.Parallel()
	eachHand(t, failingReport(t), func(p *tab, use func(string)) {
		p.visit("event=61") // a read's result
		offset := "Math.round(" + firstMatch(eventRow(61)+"[aria-selected=true]") + "?.getBoundingClientRect().top - " + firstMatch("#event-list") + ".getBoundingClientRect().top)"
		inPlace := fmt.Sprintf("Math.abs(%s - %d) <= 1", offset, evalIn[int](p, offset))
		use("button[data-category=tool]")
		p.want(inPlace)
		use("#event-failed") // which hides it
		use("#event-failed")
		p.want(inPlace)
		for _, fragment := range []string{"", "tools"} {
			if fragment != "" {
				p.visit(fragment)
			}
			p.reload()
			p.wantCount(82, 126)
			p.want(inPlace)
		}
	})
}

func TestWaterfallAndBack(t *testing.T) {
	t.Parallel()
	eachHand(t, failingReport(t), func(p *tab, use func(string)) {
		p.visit("event=1")
		if strings.Contains(p.t.Name(), "keyboard") {
			use("#waterfall-chart")
			p.do(chromedp.KeyEvent(kb.End + kb.ArrowLeft + kb.ArrowLeft)) // past the two last requests
			use("#waterfall-chart")
		} else {
			use("#waterfall-chart .step-cross.inside")
		}
		p.want("location.hash === '#event=124'")
		p.wantText("#event-detail", "code 7")
		p.wantInView("#event-detail")
		p.back()
		p.wantInView("#waterfall-chart")
		p.wantMatch("#waterfall-chart:focus")
	})
}

func TestDeltas(t *testing.T) {
	t.Parallel()
	var stream string
	for range 2 {
		delta := `{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"piece"}}` + "\n"
		stream += `{"type":"agent_start"}` + "\n" + strings.Repeat(delta, 3) + `{"type":"queue_update"}` + "\n" + delta +
			`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"all of it"}]}}` + "\n"
	}
	p := openTab(t, saveReport(t, shell{}, tempFile(t, "stream.jsonl", stream), "--detail"))
	p.click("#event-search")
	p.do(chromedp.KeyEvent("text_delta"))
	p.wantEventRows(2, 6, 9, 13)
	p.want("!location.hash.includes('text_delta')")
	p.wantText(eventRow(2), "× 3 (text_delta) · text withheld")
	p.click(eventRow(6))
	p.wantText("#event-detail", "withheld")
	p.click("#event-detail a[href='#event=7']")
	p.wantText("#event-detail", "all of it")
}

func TestDeepPayload(t *testing.T) {
	t.Parallel()
	const depth = 9000
	s := st.New("deep", "/w", st.Now)
	deep := json.RawMessage(strings.Repeat(`{"a":[`, depth/2) + `"core"` + strings.Repeat("]}", depth/2))
	s.Run(st.Reply{}, st.Step{Tool: "nest", Args: st.Object("tree", deep), Result: st.Result{Text: "ok"}})
	p := openTab(t, saveReport(t, historyShell(t, s), "--detail"))
	p.click("#event-search")
	p.do(chromedp.KeyEvent("core"))
	p.click(eventRow(2))
	p.click("#event-detail summary")
	p.wantText("#event-detail .json", `"tree"`)
}
