package why_test

import (
	"encoding/json"
	"math"
	"regexp"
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
	for _, c := range []struct {
		rule string
		// build makes the session that earns the advice, or the nearest that does not.
		build      func(earns bool) *flatRun
		millionths float64
	}{
		{"unused-tool", func(earns bool) *flatRun {
			r := withTool("todo")
			r.ask(pick(earns, 20, 19))
			return r
		}, 20 * 100},
		{"unused-mcp-server", func(earns bool) *flatRun {
			r := withTool("mcp__a__b")
			r.ask(30)
			r.call(pick(earns, "read", "mcp__a__b"), 1, false)
			return r
		}, 31 * 100},
		{"repeated-failure", func(earns bool) *flatRun {
			r := plainRun(100)
			for i := range 4 {
				r.call("bash", 5, earns || i > 0)
			}
			return r
		}, 3 * (100 + 110 + 120 + 130) / 4},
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

func TestCompactingIsARangeWithAWarning(t *testing.T) {
	s := st.New("s", "/work", analyzetest.Now)
	for i := range 150 {
		s.User(fill(1000))
		s.Reply(st.Reply{Usage: st.Sonnet.Price(0, 0, 1000*i, 1000)})
	}
	tips := adviceFor(t, s)
	if len(tips) != 1 || tips[0].Rule != "compact-sooner" {
		t.Fatalf("got %+v", tips)
	}
	// One compaction has the agent write 12,000 tokens to the cache again, at $3.75 a million.
	tip := tips[0]
	if low, high := *tip.CautiousSaving, *tip.Saving; low <= 0 || high-low < 0.045 || !strings.Contains(tip.Evidence, "lose instructions") {
		t.Errorf("%v to %v: %s", low, high, tip.Evidence)
	}
}

func TestATipSaysWhatAProjectOverrides(t *testing.T) {
	s := st.New("s", "/work", analyzetest.Now)
	for i := range 150 {
		s.User(fill(1000))
		s.Reply(st.Reply{Usage: st.Sonnet.Price(0, 0, 1000*i, 1000)})
	}
	const note = "p.json overrides this in its project: remove its compaction.enabled."
	global := map[string]string{}
	options := replayOptions
	options.Config = func(workspace string) record.Config {
		if workspace == "" {
			return record.Config{Settings: global}
		}
		return record.Config{SettingsFile: "p.json", Settings: map[string]string{"compaction.enabled": "false"}}
	}
	expect := func(pastes int) why.Advice {
		t.Helper()
		analysis := why.New(why.Options{Options: options})
		tips := analysis.Result(analyzetest.History(t, s).Scan(analysis), report.Phrasing(nil)).Advice
		if len(tips) != 1 || len(tips[0].Pastes) != pastes || !strings.HasSuffix(tips[0].Step, note) {
			t.Fatalf("want %d steps and the note, got %+v", pastes, tips)
		}
		return tips[0]
	}
	// Once both steps are pasted, only the override keeps the saving away.
	reserve := regexp.MustCompile(`"reserveTokens": (\d+)`).FindStringSubmatch(expect(2).Step)[1]
	global["compaction.modelOverrides.anthropic/claude-sonnet-4-6.reserveTokens"] = reserve
	options.Models.Lookup = func(key string) record.ModelInfo {
		m := analyzetest.Model(key)
		m.WindowSource = record.SourceModelsFile
		return m
	}
	expect(0)
}

func TestWhatIsPartOfOrdinaryWorkEarnsNoTip(t *testing.T) {
	r := withTool("grep") // never called
	r.call("read", 20_000, false)
	r.call("read", 20_000, false)
	for range 20 {
		r.call("edit", 5, true)
	}
	for _, tip := range adviceFor(t, r.Session) {
		if tip.Rule != "cache-unused" { // the flat model has no cache
			t.Errorf("got %+v", tip)
		}
	}
}

func TestWhatASubAgentMayHaveCalledIsNotUnused(t *testing.T) {
	calling := func(tool string) string {
		return `,"messages":[{"role":"assistant","content":[{"type":"toolCall","id":"z","name":"` + tool + `","arguments":{}}]}]`
	}
	for _, tool := range []string{"mcp__db__q", "todo"} {
		for messages, want := range map[string]int{calling("read"): 1, calling(tool): 0, "": 0} {
			r := withTool(tool)
			r.ask(30)
			details := `{"results":[{"agent":"a","exitCode":0,"usage":{"input":1,"output":1,"turns":1}` + messages + `}]}`
			r.Run(st.Reply{Usage: flatModel.Price(r.size, 0, 0, 0)}, st.Step{Tool: "subagent", Args: st.Object(), Result: st.Result{Text: "x", Details: json.RawMessage(details)}})
			if tips := adviceFor(t, r.Session); len(tips) != want {
				t.Errorf("%s with the run %s: %+v, want %d tips", tool, details, tips, want)
			}
		}
	}
}

func TestASubAgentCannotHaveCalledWhatCameLater(t *testing.T) {
	for start, want := range map[time.Duration]int{-24 * time.Hour: 1, 24 * time.Hour: 0} {
		r, parent := withTool("mcp__db__q"), st.New("parent", "/other", analyzetest.Now.Add(start))
		r.ask(30)
		parent.System(st.System{Tools: []st.Tool{{Name: "subagent"}}})
		details := json.RawMessage(`{"results":[{"agent":"a","exitCode":0,"usage":{"input":1,"output":1,"turns":3}}]}`)
		parent.Run(st.Reply{Usage: flatModel.Price(10, 0, 0, 0)}, st.Step{Tool: "subagent", Args: st.Object(), Result: st.Result{Details: details}})
		if tips := adviceFor(t, r.Session, parent); len(tips) != want {
			t.Errorf("a sub-agent with unknown calls at %v: %+v, want %d tips", start, tips, want)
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

func adviceFor(t *testing.T, sessions ...*st.Session) []why.Advice {
	t.Helper()
	analysis := why.New(why.Options{Options: replayOptions})
	return analysis.Result(analyzetest.History(t, sessions...).Scan(analysis), report.Phrasing(nil)).Advice
}
