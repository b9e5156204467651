package cli

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/analyze/status"
	"piscope/analyze/turns"
	st "piscope/internal/sessiontest"
)

func TestCurrentSession(t *testing.T) {
	sh := demoShell(t)
	all := runJSON[spend.UsageResult](t, sh, "usage").Cost
	own := runJSON[spend.UsageResult](t, sh, "usage", "fixtures/brief.jsonl").Cost
	if out := sh.run(t, "why", "--current"); out.Status != exitNotFound || !strings.Contains(out.Stderr, "is not set") {
		t.Errorf("with no variable: %+v", out)
	}
	sh.Vars = map[string]string{sessionVariable: "fixtures/brief.jsonl"}
	for line, want := range map[string]any{"stats": own, "usage --current": own, "usage": all, "stats -A": all, "usage --current -A": all} {
		if got := runJSON[spend.UsageResult](t, sh, strings.Fields(line)...).Cost; got != want {
			t.Errorf("%s: %v, want %v", line, got, want)
		}
	}
	for _, line := range []string{"stats", "context", "resources", "timeline", "events", "doctor", "review", "show line 5", "export --dry-run", "check --current --max-cost 9"} {
		if out := sh.ok(t, strings.Fields(line)...).Stdout; !strings.Contains(out, sessionVariable) {
			t.Errorf("%s does not say whose session it read:\n%s", line, out)
		}
	}
	sh.Vars[sessionVariable] = "not-yet.jsonl"
	if out := sh.run(t, "stats"); out.Status != exitNotFound || !strings.Contains(out.Stderr, "has not saved") {
		t.Errorf("with no file: %+v", out)
	}
}

func TestStatusAddsSubAgentsAndNoOtherRelative(t *testing.T) {
	start := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	work := func(s *st.Session, dollars float64) *st.Session {
		s.User("go")
		s.Reply(st.Reply{Text: "done", Usage: &st.Usage{Input: 10, Cost: st.Cost{Input: dollars, Total: dollars}}})
		return s
	}
	root := work(st.New("root", "/home/dev/shop", start), 1)
	fork := work(root.Fork("fork", root.Leaf(), start.Add(time.Hour)), 10)
	sh := historyShell(t, root, fork)
	child := filepath.Join(sh.sessionsDir(), strings.TrimSuffix(root.RelPath(), ".jsonl"), "job/run-0/session.jsonl")
	putFile(t, child, string(work(st.New("child", "/home/dev/shop", start.Add(time.Minute)), 100).Bytes()))
	for id, want := range map[string]struct{ cost, agents int }{"root": {101, 1}, "fork": {11, 0}} {
		if r := runJSON[status.Result](t, sh, "status", id); int(r.Cost) != want.cost || r.SubAgents != want.agents {
			t.Errorf("%s: $%v with %d sub-agents, want %+v", id, r.Cost, r.SubAgents, want)
		}
	}
}

func TestBudgetsHold(t *testing.T) {
	sh := demoShell(t)
	for _, line := range []string{"show 7c1e", "show 7c1e --full", "show 7c1e:14", "show 7c1e --list", "search the"} {
		for _, format := range []string{"table", "json", "csv", "markdown"} {
			for _, budget := range []int{1100, 1700, 4000} {
				if out := sh.ok(t, append(strings.Fields(line), "--format", format, "--budget", strconv.Itoa(budget))...).Stdout; len(out) > budget {
					t.Errorf("%s as %s: %d bytes for a budget of %d", line, format, len(out), budget)
				}
			}
		}
	}
	if whole, ample := sh.ok(t, "show", "7c1e:14"), sh.ok(t, "show", "7c1e:14", "--budget", "999999"); whole.Stdout != ample.Stdout {
		t.Errorf("an ample budget changes the output:\n%s", ample.Stdout)
	}
	r := runJSON[turns.Result](t, sh, "show", "7c1e", "--budget", "9000")
	sum := r.Elsewhere.Cost
	for _, turn := range r.Turns {
		sum += turn.Cost
	}
	if len(r.Turns) == 0 || r.OmittedCount == 0 || len(r.Turns)+r.OmittedCount != 6 || sum-r.Cost > 1e-9 || r.Cost-sum > 1e-9 {
		t.Errorf("%d turns and %d left out, for $%v of $%v", len(r.Turns), r.OmittedCount, sum, r.Cost)
	}
	if r := runJSON[searchResult](t, sh, "search", "test", "--budget", "2000"); len(r.Matches) == 0 || r.MatchCount <= len(r.Matches) {
		t.Errorf("%d of %d matches", len(r.Matches), r.MatchCount)
	}
	if out := sh.run(t, "search", "test", "--budget", "20"); out.Status != exitError || out.Stdout != "" {
		t.Errorf("a budget that is too small: %+v", out)
	}
}

func TestSkillExamples(t *testing.T) {
	const mostBytes = 8000
	sh, page := exampleShell(t), readDocPage(t, "pi/skills/piscope/SKILL.md")
	sh.Vars = map[string]string{sessionVariable: "fixtures/session.jsonl"}
	var commands []string
	for _, b := range page.blocks {
		for _, e := range b.examples(page) {
			if out := e.check(t, sh).Stdout; len(out) > mostBytes {
				t.Errorf("%s prints %d bytes", e.where, len(out))
			}
			commands = append(commands, e.args[0])
		}
	}
	if want := strings.Count(strings.Join(page.lines, "\n"), "\npiscope "); len(commands) != want || want == 0 {
		t.Errorf("ran %q, of %d examples", commands, want)
	}
}
