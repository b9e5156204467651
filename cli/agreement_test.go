package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/internal/sessiontest"
)

// TestCommandsAgree holds every command that states a fact to what the
// generator knows of a random session. Short sessions come first, so the first
// failure is a small one.
func TestCommandsAgree(t *testing.T) {
	t.Parallel()
	facts := []struct {
		name  string
		check func(agreement)
	}{
		{"prompt", agreement.prompt},
		{"sent", agreement.sent},
		{"charged", agreement.charged},
		{"requests", agreement.requests},
		{"model", agreement.model},
		{"failures", agreement.failures},
		{"pairing", agreement.pairing},
	}
	for _, fact := range facts {
		t.Run(fact.name, func(t *testing.T) {
			sh := shell{Home: t.TempDir()}
			for seed := range seeds(60) {
				s, truth := sessiontest.Random(seed, 2+int(30*seed/seeds(60)), testNow.Add(-24*time.Hour))
				file := putFile(t, filepath.Join(sh.Home, "random.jsonl"), string(s.Bytes()))
				fact.check(agreement{t, sh, file, truth})
				if t.Failed() {
					t.Fatalf("seed %d:\n%s", seed, strings.ReplaceAll(string(s.Bytes()), "word ", ""))
				}
			}
		})
	}
}

// An agreement is one random session under test.
type agreement struct {
	t    *testing.T
	sh   shell
	file string
	sessiontest.Truth
}

func answerTo[T any](a agreement, args ...string) T {
	a.t.Helper()
	return runJSON[T](a.t, a.sh, append(args, a.file)...)
}

func (a agreement) same(what string, got, want any) {
	a.t.Helper()
	if !reflect.DeepEqual(got, want) {
		a.t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// views are the end of the session and what its last request was sent.
func (a agreement) views() []sessiontest.View {
	return []sessiontest.View{a.End, a.Requests[len(a.Requests)-1]}
}

func atView(v sessiontest.View) string { return fmt.Sprint("--at=line:", v.Line) }

func quarter(chars int) int { return (chars + 3) / 4 }

type namedSizes []struct {
	Name   string
	Tokens int
}

func (list namedSizes) byName() map[string]int {
	sizes := map[string]int{}
	for _, item := range list {
		sizes[item.Name] = item.Tokens
	}
	return sizes
}

func quarters(chars map[string]int) map[string]int {
	sizes := map[string]int{}
	for name, n := range chars {
		sizes[name] = quarter(n)
	}
	return sizes
}

// promptSize allows for rounding and for what joins the parts. The smallest part has 25 tokens.
func (a agreement) promptSize(what string, got, chars int) {
	a.t.Helper()
	const slack = 6
	if want := quarter(chars); got < want-slack || got > want+slack {
		a.t.Errorf("%s: %d tokens, want about %d", what, got, want)
	}
}

func (a agreement) prompt() {
	for _, v := range a.views() {
		context := answerTo[struct{ Sections, Tools namedSizes }](a, "context", atView(v))
		a.same("context's sections "+atView(v), context.Sections.byName(), quarters(v.Sections))
		a.same("context's tools "+atView(v), context.Tools.byName(), quarters(v.Tools))
		resources := answerTo[struct {
			PromptTokens, ToolTokens int
			Tools                    namedSizes
		}](a, "resources", atView(v))
		a.same("resources' tools "+atView(v), resources.Tools.byName(), quarters(v.Tools))
		a.promptSize("resources "+atView(v), resources.PromptTokens+resources.ToolTokens, v.PromptChars())
	}
	largest := slices.MaxFunc(a.Requests, func(x, y sessiontest.View) int { return cmp.Compare(x.PromptChars(), y.PromptChars()) })
	// The status is not tested: a branch with no prompt may leave the budget unjudged.
	out := a.sh.run(a.t, "check", a.file, "--max-prompt-tokens", "1m", "--json")
	check := decodeJSON[struct{ Budgets []struct{ Actual int } }](a.t, out.Stdout)
	a.promptSize("check --max-prompt-tokens", check.Budgets[0].Actual, largest.PromptChars())
}

func (a agreement) requests() {
	type counts struct{ Requests, FailedRequests int }
	sum := func(parts ...counts) (all counts) {
		for _, p := range parts {
			all = counts{all.Requests + p.Requests, all.FailedRequests + p.FailedRequests}
		}
		return all
	}
	want := counts{len(a.Requests) + a.Summaries, a.FailedRequests}
	for _, command := range []string{"stats", "sessions", "why", "status"} {
		a.same(command, answerTo[counts](a, command), want)
	}
	usage := answerTo[struct {
		counts
		Rows []counts
	}](a, "usage", "--by", "model,agent")
	a.same("usage", usage.counts, want)
	a.same("usage's rows", sum(usage.Rows...).Requests, want.Requests)
	show := answerTo[struct {
		counts
		Turns     []counts
		Elsewhere counts
	}](a, "show", "--limit", "1")
	a.same("show", show.counts, want)
	a.same("show's turns", sum(append(show.Turns, show.Elsewhere)...), want)
	a.same("diff --split", answerTo[struct{ After counts }](a, "diff", "--split", "2d").After, want)
	facts := a.sh.run(a.t, "facts", "requests", a.file).Stdout
	a.same("facts", counts{strings.Count(facts, ",request,"), strings.Count(facts, ",failedRequest,")}, want)

	work := answerTo[struct {
		Work struct{ Prompts, Attempts, Aborts int }
	}](a, "usage", "--by", "thinking,model", "--work").Work
	messages := answerTo[struct{ Messages struct{ User, Assistant int } }](a, "stats").Messages
	a.same("usage's prompts", work.Prompts, messages.User)
	a.same("usage's attempts", work.Attempts, messages.Assistant)
	a.same("usage's aborts", work.Aborts, len(answerTo[struct{ Interruptions []struct{} }](a, "review").Interruptions))
}

func (a agreement) sent() {
	type message struct {
		Line, Tokens int
		Edited       bool
	}
	for _, v := range a.views() {
		context := answerTo[struct {
			Model        string
			Messages     []message
			MessageParts []struct{ Kind string }
		}](a, "context", "--messages", atView(v))
		// The next reply may come from a model that the branch does not name yet.
		otherModel := v.Line != a.End.Line && context.Model != v.Model
		want, wantThinking := []message{}, false
		for _, m := range v.Messages {
			want = append(want, message{m.Line, quarter(m.Chars), m.Edited})
			wantThinking = wantThinking || m.ThinkingChars > 0
		}
		if otherModel {
			sameLine := func(x, y message) bool { return x.Line == y.Line }
			if !slices.EqualFunc(context.Messages, want, sameLine) {
				a.t.Errorf("context's lines %s:\n got %+v\nwant %+v", atView(v), context.Messages, want)
			}
			continue
		}
		a.same("context's messages "+atView(v), context.Messages, want)
		thinking := slices.Contains(context.MessageParts, struct{ Kind string }{"thinking"})
		a.same("context has thinking "+atView(v), thinking, wantThinking)
	}
}

// charged counts the requests that carried each message, as it was written.
func (a agreement) charged() {
	type piece struct {
		Line int
		Kind string
	}
	want := map[piece]int{}
	for _, request := range a.Requests {
		for _, m := range request.Messages {
			if m.Edited {
				continue
			}
			kind := m.Role
			if kind == "assistant" {
				kind = "reply"
			}
			want[piece{m.Line, kind}]++
			if m.ThinkingChars > 0 {
				want[piece{m.Line, "thinking"}]++
			}
		}
	}
	why := answerTo[struct {
		Items []struct {
			piece
			Requests int
		}
	}](a, "why", "--limit=1000")
	got := map[piece]int{}
	for _, item := range why.Items {
		isMessage := slices.Contains([]string{"user", "reply", "thinking", "toolResult", "summary"}, item.Kind)
		if isMessage && !slices.Contains(a.EditLines, item.Line) {
			got[item.piece] += item.Requests
		}
	}
	all := maps.Clone(got)
	maps.Copy(all, want)
	for p := range all {
		a.same(fmt.Sprintf("requests that why charges for the %s of line %d", p.Kind, p.Line), got[p], want[p])
	}
}

func (a agreement) model() {
	type session struct{ Model, ThinkingLevel string }
	want := session{a.End.Model, a.End.Thinking}
	a.same("sessions", answerTo[struct{ Rows []session }](a, "sessions").Rows, []session{want})
	a.same("stats", answerTo[struct{ Session session }](a, "stats").Session, want)
	a.same("context", answerTo[session](a, "context").Model, want.Model)
	a.same("tree", answerTo[struct{ Roots []session }](a, "tree").Roots[0].Model, want.Model)

	// doctor names no model, but judges the context by that model's window.
	window := map[string]string{"anthropic/claude-sonnet-4-6": "1m", "anthropic/claude-opus-4-5": "200k", "openai/gpt-5.3-codex": "400k"}
	doctor := answerTo[struct {
		Findings []struct{ Check, Level, Message string }
	}](a, "doctor")
	for _, f := range doctor.Findings {
		judged := f.Check == "context" && f.Level != "unknown"
		if judged && !strings.Contains(f.Message, " of "+window[want.Model]+" tokens") {
			a.t.Errorf("doctor, with the model %q: %s", want.Model, f.Message)
		}
	}
}

type callCounts struct{ Calls, Errors, Unfinished int }

// counts tallies the calls of a tool, or with "" of all.
func (a agreement) counts(tool string) (n callCounts) {
	for _, c := range a.Calls {
		if tool != "" && c.Tool != tool {
			continue
		}
		n.Calls++
		switch {
		case c.ResultLine == 0:
			n.Unfinished++
		case c.Failed:
			n.Errors++
		}
	}
	return n
}

type resultRow struct {
	Line                int
	Tool                string
	IsError             bool
	Started, DurationMs int64
}

func (a agreement) timelineResults() map[int]resultRow {
	timeline := answerTo[struct {
		Rows []struct {
			Type string
			resultRow
		}
	}](a, "timeline", "--all-branches")
	results := map[int]resultRow{}
	for _, row := range timeline.Rows {
		if row.Type == "tool_result" {
			results[row.Line] = row.resultRow
		}
	}
	return results
}

func (a agreement) failures() {
	want := a.counts("")
	a.same("tools", answerTo[struct{ Total callCounts }](a, "tools").Total, want)
	a.same("mcp", answerTo[callCounts](a, "mcp"), a.counts("mcp"))
	stats := answerTo[struct {
		ToolCalls struct{ Total, Errors, Unfinished int }
	}](a, "stats").ToolCalls
	a.same("stats", callCounts{stats.Total, stats.Errors, stats.Unfinished}, want)
	sessions := answerTo[struct{ Rows []callCounts }](a, "sessions")
	a.same("sessions", sessions.Rows[0].Errors, want.Errors+a.ProviderErrors)
	results := a.timelineResults()
	for _, c := range a.Calls {
		a.same(fmt.Sprint("timeline's error on line ", c.ResultLine), results[c.ResultLine].IsError, c.Failed)
	}
}

func (a agreement) pairing() {
	type toolRow struct {
		Name string
		callCounts
	}
	for _, row := range answerTo[struct{ Rows []toolRow }](a, "tools").Rows {
		a.same("tools' row for "+row.Name, row.callCounts, a.counts(row.Name))
	}

	// A call is told by its duration, and its reply by when that ended.
	type pair struct {
		Tool              string
		Asked, DurationMs int64
	}
	want, results := map[pair]int{}, a.timelineResults()
	for _, c := range a.Calls {
		p := pair{c.Tool, c.Asked.UnixMilli(), c.Duration.Milliseconds()}
		want[p]++
		if c.ResultLine != 0 {
			row := results[c.ResultLine]
			a.same(fmt.Sprint("timeline's result on line ", c.ResultLine), pair{row.Tool, row.Started, row.DurationMs}, p)
		}
	}
	type fact struct {
		Key, RequestKey, Tool string
		Timestamp, DurationMs int64
	}
	ended, got := map[string]int64{}, map[pair]int{}
	for line := range strings.Lines(a.sh.ok(a.t, "facts", "requests", a.file, "--json").Stdout) {
		request := decodeJSON[fact](a.t, line)
		ended[request.Key] = request.Timestamp
	}
	for line := range strings.Lines(a.sh.ok(a.t, "facts", "calls", a.file, "--json").Stdout) {
		call := decodeJSON[fact](a.t, line)
		got[pair{call.Tool, ended[call.RequestKey], call.DurationMs}]++
	}
	a.same("facts calls", got, want)
}
