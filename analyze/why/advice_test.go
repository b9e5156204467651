package why_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
	"piscope/report"
)

// A flatRun is a session whose provider counts exactly chars/4 and charges a
// millionth of a dollar for each token sent, so every saving is a product.
type flatRun struct {
	*st.Session
	size int
}

var flatModel = st.Model{Provider: st.Haiku.Provider, ID: st.Haiku.ID, Rates: st.Rates{Input: 1}} // a window of 200,000

func fill(tokens int) string { return strings.Repeat("abcd", tokens) }

func newFlatRun(system st.System, tokens int) *flatRun {
	r := &flatRun{st.New("s", "/work", analyzetest.Now), tokens}
	r.Model(flatModel)
	r.System(system)
	return r
}

func (r *flatRun) ask(times int) {
	for range times {
		r.Reply(st.Reply{Usage: flatModel.Price(r.size, 0, 0, 0)})
	}
}

// call adds a call of exactly five tokens, and its result.
func (r *flatRun) call(tool string, tokens int, failed bool) {
	path := strings.Repeat("p", max(20-len(tool)-len(`{"path":""}`), 0))
	r.Run(st.Reply{Usage: flatModel.Price(r.size, 0, 0, 0)}, st.Step{Tool: tool, Args: st.Object("path", path), Result: st.Result{Text: fill(tokens), IsError: failed}})
	r.size += 5 + tokens
}

// withTool declares one tool whose schema is 100 tokens.
func withTool(name string) *flatRun {
	description := strings.Repeat("d", 400-len(`{"name":"","description":"","parameters":{}}`)-len(name))
	return newFlatRun(st.System{Tools: []st.Tool{{Name: name, Description: description}}}, 100)
}

func withSection(name, text string) *flatRun {
	return newFlatRun(st.System{Sections: []st.Section{{Name: name, Text: text}}}, len(text)/4)
}

func plainRun(tokens int) *flatRun { return withSection("rules", fill(tokens)) }

func TestAdvice(t *testing.T) {
	const skill = "  <skill><name>s</name><location>pppppppp</location>...</skill>." // 63 characters and a full stop
	skill63 := float64(len(skill)-1) / 4
	memory := func(tokens int) string {
		return "....<project_instructions path=\"A.md\">\n" + fill(tokens) + "\n</project_instructions>."
	}
	for _, c := range []struct {
		rule string
		// build makes the session that earns the advice, or the nearest that does not.
		build      func(earns bool) *flatRun
		millionths float64
	}{
		{"unused-tool", func(earns bool) *flatRun {
			r := withTool("grep")
			r.ask(pick(earns, 20, 19))
			return r
		}, 20 * 100},
		{"unused-mcp-server", func(earns bool) *flatRun {
			r := withTool("mcp__a__b")
			r.ask(30)
			r.call(pick(earns, "read", "mcp__a__b"), 1, false)
			return r
		}, 31 * 100},
		{"unused-mcp-tool", func(earns bool) *flatRun {
			r := withTool("mcp__a__b")
			r.ask(30)
			r.call(pick(earns, "mcp__a__c", "mcp__a__b"), 1, false)
			return r
		}, 31 * 100},
		{"unused-skill", func(earns bool) *flatRun {
			r := withSection("skills", skill)
			r.ask(20)
			r.User(pick(earns, "Go on.", `<skill name="s">`))
			return r
		}, 20 * skill63},
		{"oversized-result", func(earns bool) *flatRun {
			r := plainRun(100)
			r.call("bash", pick(earns, 9000, 7900), false)
			r.ask(3)
			return r
		}, 3 * (9000 - 2000)},
		{"reread", func(earns bool) *flatRun {
			r := plainRun(100)
			r.call("read", 500, false)
			if !earns { // the first result has left the context
				r.Edit(r.Leaf(), "")
				r.size -= 500
			}
			r.call("read", 500, false)
			r.ask(4)
			return r
		}, 4 * 500},
		{"repeated-failure", func(earns bool) *flatRun {
			r := plainRun(100)
			for i := range 3 {
				r.call("bash", 5, earns || i > 0)
			}
			return r
		}, 2 * (100 + 110 + 120) / 3},
		{"large-memory-file", func(earns bool) *flatRun {
			r := withSection("project_context", memory(pick(earns, 1200, 900)))
			r.ask(2)
			return r
		}, 2 * 1200 / 2},
		{"cache-loss", func(earns bool) *flatRun {
			r := plainRun(5000)
			r.Reply(st.Reply{Usage: st.Haiku.Price(0, 0, 0, 5000)})
			r.Wait(pick(earns, time.Hour, time.Second)) // a miss with no known cause earns none
			r.Reply(st.Reply{Usage: st.Haiku.Price(0, 0, 0, 5000)})
			return r
		}, 5000 * (1.25 - 0.1)},
	} {
		for _, earns := range []bool{true, false} {
			var saving float64
			for _, advice := range adviceFor(t, c.build(earns).Session) {
				if advice.Rule == c.rule {
					saving += float64(*advice.Saving) * 1e6
				}
			}
			if want := pick(earns, c.millionths, 0); math.Abs(saving-want) > 0.01 {
				t.Errorf("%s: a saving of %.2f millionths, want %.2f", c.rule, saving, want)
			}
		}
	}
}

func TestACrowdedWindowIsNamedWhereNoPriceAllowsAReplay(t *testing.T) {
	for requests, want := range map[int]int64{10: 10 * 60_000, 9: 0} { // the tokens above half of the window
		s := st.New("s", "/work", analyzetest.Now)
		s.Model(st.Model{Provider: "local", ID: "free"})
		for range requests {
			s.Reply(st.Reply{Usage: st.Model{}.Price(160_000, 0, 0, 0)})
		}
		options := replayOptions
		options.Models.Lookup = func(string) record.ModelInfo { return record.ModelInfo{Window: 200_000} }
		analysis := why.New(why.Options{Options: options})
		var got int64
		for _, tip := range analysis.Result(analyzetest.History(t, s).Scan(analysis), report.Phrasing(nil)).Advice {
			got += pick(tip.Rule == "near-limit" && tip.Saving == nil, tip.Tokens, 0)
		}
		if got != want {
			t.Errorf("%d requests: %d tokens at stake, want %d", requests, got, want)
		}
	}
}

func TestTheLongCacheIsAdvisedOnlyWhereItPays(t *testing.T) {
	for pause, want := range map[time.Duration]float64{
		10 * time.Minute: 4*50_000*3.75 - 50_000*6 - 3*50_000*0.3,
		2 * time.Hour:    0,
	} {
		s := st.New("s", "/work", analyzetest.Now)
		s.User(fill(50_000))
		for range 4 {
			s.Reply(st.Reply{Usage: st.Sonnet.Price(0, 0, 0, 50_000)})
			s.Wait(pause)
		}
		var got float64
		for _, tip := range adviceFor(t, s) {
			if strings.Contains(tip.Step, "PI_CACHE_RETENTION=long") && tip.Basis == why.Replayed && strings.Join(tip.Whatif, " ") == "--cache long" {
				got += float64(*tip.Saving) * 1e6
			}
		}
		if math.Abs(got-want) > 1 {
			t.Errorf("with pauses of %v: a saving of %.0f millionths, want %.0f", pause, got, want)
		}
	}
}

func TestAnExtensionsToolIsNotForDefaultTools(t *testing.T) {
	for tool, want := range map[string]string{"grep": `"-grep" to "defaultTools"`, "todo": "--exclude-tools todo"} {
		r := withTool(tool)
		r.ask(20)
		if tips := adviceFor(t, r.Session); len(tips) != 1 || !strings.Contains(tips[0].Step, want) {
			t.Errorf("%s: %+v, want a step with %s", tool, tips, want)
		}
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

var replayOptions = whatif.Options{
	Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New(),
}

func adviceFor(t *testing.T, s *st.Session) []why.Advice {
	t.Helper()
	analysis := why.New(why.Options{Options: replayOptions})
	return analysis.Result(analyzetest.History(t, s).Scan(analysis), report.Phrasing(nil)).Advice
}
