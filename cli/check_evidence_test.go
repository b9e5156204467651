package cli

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"piscope/analyze/check"
	st "piscope/internal/sessiontest"
)

// finishedRun is ciRun, then the steps, then a last reply.
func finishedRun(steps ...st.Step) *st.Session {
	s := ciRun("s", "/w", testNow, 1000)
	for _, step := range steps {
		s.Run(st.Reply{}, step)
	}
	s.Reply(st.Reply{Text: "Done."})
	return s
}

func endedBy(r st.Reply, calls ...string) *st.Session {
	s := ciRun("s", "/w", testNow, 1000)
	for _, tool := range calls {
		r.Calls = append(r.Calls, s.Call(tool, nil))
	}
	s.Reply(r)
	return s
}

func delegating(result ...any) *st.Session {
	return finishedRun(st.Step{Tool: "subagent", Result: st.Result{Details: st.Object("results", []any{st.Object(result...)})}})
}

// verdictOn is "pass", "fail" or "unjudged" for the one budget in args.
func verdictOn(t *testing.T, target string, args ...string) string {
	t.Helper()
	out := historyShell(t).run(t, slices.Concat([]string{"check", target, "--json", "--window=1m"}, args)...)
	v := decodeJSON[check.Result](t, out.Stdout).Budgets[0]
	if out.Status != pick(v.Passed, 0, exitCheckFailed) {
		t.Errorf("%v: the status is not the verdict: %+v", args, out)
	}
	return pick(v.Passed, "pass", pick(v.Unjudged == nil, "fail", "unjudged"))
}

func runFile(t *testing.T, text []byte) string {
	t.Helper()
	return putFile(t, filepath.Join(t.TempDir(), "run.jsonl"), string(text))
}

func TestNoBudgetPassesOnPartOfARun(t *testing.T) {
	whole := finishedRun().Stream()
	with := func(events string) string { return runFile(t, slices.Concat(whole, []byte(events+"\n"))) }
	partial := []string{
		runFile(t, whole[:bytes.LastIndex(whole, []byte(`{"type":"message_update"`))]),
		with(`{"type":"auto_retry_start"}`), with(`{"type":"compaction_start"}`),
		with(`{"type":"agent_settled"}` + "\n" + `{"type":"agent_start"}` + "\n" + `{"type":"agent_end"}`),
	}
	for _, budget := range []string{
		"--max-cost=9", "--max-tokens=1m", "--max-context=1m", "--max-context=99%", "--max-prompt-tokens=1m", "--max-tool-error-rate=60%",
		"--max-cache-misses=9", "--forbid-tool=edit", "--require-completed",
	} {
		if got := verdictOn(t, runFile(t, whole), budget); got != "pass" {
			t.Errorf("%s on the whole stream: %s", budget, got)
		}
		if got := verdictOn(t, runFile(t, whole), budget, "--model=other"); got != "unjudged" {
			t.Errorf("%s on nothing: %s", budget, got)
		}
		for i, file := range partial {
			want := pick(i == 0 && budget == "--require-completed", "fail", "unjudged")
			if got := verdictOn(t, file, budget); got != want {
				t.Errorf("%s on cut stream %d: %s", budget, i, got)
			}
		}
	}
}

func TestBudgetsNeedEvidence(t *testing.T) {
	free := endedBy(st.Reply{Text: "Done.", Usage: &st.Usage{}})
	retried := endedBy(st.Reply{Stop: "error"})
	retried.Reply(st.Reply{Text: "Done."})
	failing := func(text string) st.Step { return st.Step{Tool: "edit", Result: st.Result{IsError: true, Text: text}} }
	server := finishedRun(st.Step{Tool: "mcp__shop_db__query"})
	spent := st.Object("input", 40, "cost", 0.4, "turns", 1)
	wrote := []any{
		st.Object("role", "assistant", "content", []any{st.Object("type", "toolCall", "id", "c", "name", "write")}),
		st.Object("role", "toolResult", "toolCallId", "c", "toolName", "write"),
	}
	listed, unlisted := delegating("usage", spent, "messages", wrote), delegating("usage", spent)
	launch := st.Step{Tool: "agent_run", Result: st.Result{Details: st.Object("batchId", "b")}}
	collect := func(complete bool) st.Step {
		tasks := []any{st.Object("taskId", "t", "usage", spent, "toolUses", 0)}
		return st.Step{Tool: "agent_result", Result: st.Result{Details: st.Object("batchId", "b", "complete", complete, "tasks", tasks)}}
	}
	for _, c := range []struct {
		name         string
		run          *st.Session
		budget, want string
	}{
		{"no tokens", free, "--max-cost=9", "unjudged"},
		{"no tokens", free, "--max-tokens=1m", "unjudged"},
		{"no tokens", free, "--max-context=1m", "unjudged"},
		{"no tokens", free, "--max-cache-misses=9", "unjudged"},
		{"no usage", endedBy(st.Reply{Text: "Done.", NoUsage: true}), "--max-cost=9", "unjudged"},
		{"a free failure", retried, "--max-cost=9", "pass"},
		{"retried", retried, "--require-completed", "pass"},
		{"error", endedBy(st.Reply{Stop: "error"}), "--require-completed", "fail"},
		{"aborted", endedBy(st.Reply{Stop: "aborted"}), "--require-completed", "fail"},
		{"output limit", endedBy(st.Reply{Text: "Do", Stop: "length"}), "--require-completed", "fail"},
		{"killed", endedBy(st.Reply{}, "edit"), "--require-completed", "fail"},
		{"killed", endedBy(st.Reply{}, "edit"), "--require-tool=edit", "fail"},
		{"killed", endedBy(st.Reply{}, "edit"), "--forbid-tool=edit", "fail"},
		{"killed", endedBy(st.Reply{}, "edit"), "--max-tool-error-rate=60%", "unjudged"},
		{"killed", endedBy(st.Reply{}, "edit"), "--max-tool-error-rate=67%", "pass"},
		{"in a failed reply", endedBy(st.Reply{Stop: "error"}, "edit"), "--require-tool=edit", "fail"},
		{"ran and failed", finishedRun(failing("No match.")), "--require-tool=edit", "pass"},
		{"refused", finishedRun(failing("Tool edit not found")), "--require-tool=edit", "fail"},
		{"blocked", finishedRun(failing("Not here."), st.Step{Tool: "ls", Result: st.Result{Duration: 1e9}}), "--require-tool=edit", "fail"},
		{"case", server, "--forbid-tool=Bash", "fail"},
		{"misspelt", server, "--forbid-tool=bsah", "unjudged"},
		{"meant", server, "--forbid-tool=*dash", "pass"},
		{"hyphen", server, "--forbid-tool=mcp__shop-db__*", "fail"},
		{"hyphen", server, "--require-tool=mcp__shop-db__query", "pass"},
		{"whole server", server, "--forbid-tool=mcp__shop-db", "fail"},
		{"other server", server, "--forbid-tool=mcp__shop-db2__*", "pass"},
		{"no server", finishedRun(st.Step{Tool: "mcp", Args: st.Object("tool", "drop")}), "--forbid-tool=mcp__db__*", "unjudged"},
		{"listed", listed, "--forbid-tool=write", "fail"},
		{"listed", listed, "--forbid-tool=edit", "pass"},
		{"listed", listed, "--require-tool=write", "pass"},
		{"unlisted", unlisted, "--forbid-tool=write", "unjudged"},
		{"unlisted", unlisted, "--require-tool=write", "unjudged"},
		{"unlisted", unlisted, "--max-cost=9", "pass"},
		{"unmetered", delegating("messages", wrote), "--max-cost=9", "unjudged"},
		{"no details", finishedRun(st.Step{Tool: "subagent"}), "--forbid-tool=write", "unjudged"},
		{"no result", endedBy(st.Reply{}, "subagent"), "--forbid-tool=write", "unjudged"},
		{"never collected", finishedRun(launch), "--max-cost=9", "unjudged"},
		{"partly collected", finishedRun(launch, collect(false)), "--max-cost=9", "unjudged"},
		{"collected", finishedRun(launch, collect(true)), "--max-cost=9", "pass"},
		{"collected", finishedRun(launch, collect(true)), "--forbid-tool=write", "pass"},
	} {
		if got := verdictOn(t, runFile(t, c.run.Bytes()), c.budget); got != c.want {
			t.Errorf("%s, %s: got %s, want %s", c.name, c.budget, got, c.want)
		}
	}
}

func TestForbiddenToolInASubAgentsFile(t *testing.T) {
	child := ciRun("child", "/w", testNow.Add(1e12), 500)
	child.Run(st.Reply{}, st.Step{Tool: "write"})
	dir := t.TempDir()
	file := putFile(t, filepath.Join(dir, "p", "r", "run-0", "session.jsonl"), string(child.Bytes()))
	parent := putFile(t, filepath.Join(dir, "p.jsonl"), string(delegating("sessionFile", file).Bytes()))
	for _, c := range [][3]string{
		{dir, "--forbid-tool=write", "fail"}, {dir, "--forbid-tool=edit", "pass"}, {dir, "--require-completed", "pass"},
		{parent, "--forbid-tool=write", "unjudged"},
	} {
		if got := verdictOn(t, c[0], c[1]); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestListsOfTools(t *testing.T) {
	for list, want := range map[string]int{"write, bash": exitCheckFailed, "write, edit": 0, "write bash": exitError, "write,": exitError, " ": exitError} {
		if out := checkRun(t, finishedRun(), "--forbid-tool", list); out.Status != want {
			t.Errorf("%q: got %+v", list, out)
		}
	}
}

func TestEmptyArgumentIsAnError(t *testing.T) {
	const file = "fixtures/session.jsonl"
	for _, args := range [][]string{
		{"check", file, "--max-cost=9", "--golden", ""}, {"check", file, "--max-cost=9", "--golden="}, {"check", "", "--max-cost=9"},
		{"check", file, "--forbid-tool", "", "--forbid-tool", "nothing"}, {"usage", "--since", ""}, {"doctor", "--workspace="},
		{"--secrets-file", "", "stats"}, {"diff", file, ""},
	} {
		if out := demoShell(t).run(t, args...); out.Status != exitError || !strings.Contains(out.Stderr, "is empty") {
			t.Errorf("%q: got %+v", args, out)
		}
	}
}

func TestClosedPipeKeepsAFailingStatus(t *testing.T) {
	const damaged = " fixtures/odd/damaged.jsonl"
	for _, line := range []string{
		"doctor --fail-on info", "check --max-cost 0", "usage --max-cost 0", "stats --strict", "facts requests --strict", "timeline --strict --format jsonl",
	} {
		var stderr strings.Builder
		env := demoShell(t).env(t, failingWriter{syscall.EPIPE}, &stderr)
		if status := Run(t.Context(), strings.Fields(line+damaged), env); status != exitCheckFailed {
			t.Errorf("%s: status %d, %s", line, status, stderr.String())
		}
	}
}
