package spend_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func paid(tokens int) st.Reply { return st.Reply{Text: "ok", Usage: st.Sonnet.Price(tokens, 0, 0, 0)} }

// grouped is the rows in order, as key=tokens.
func grouped(in analyzetest.Input, zone *time.Location, by ...spend.Dimension) string {
	usage := spend.NewUsage(zone, by...)
	var rows []string
	for _, row := range usage.Result(in.Scan(usage), 0).Rows {
		rows = append(rows, fmt.Sprint(row.Key, "=", row.Tokens.Total))
	}
	return strings.Join(rows, ", ")
}

func shellStep(command, output string) st.Step {
	return st.Step{Tool: "bash", Args: st.Object("command", command), Result: st.Result{Text: output}}
}

func TestWhatCountsAsACommit(t *testing.T) {
	const line = "[main abc1234] Fix\n 1 file changed"
	for name, c := range map[string]struct {
		step st.Step
		want string
	}{
		"after a hook":      {shellStep("git commit", "[INFO] lint passed\n"+line), "abc1234"},
		"the first ever":    {shellStep("git commit", "[main (root-commit) abc1234] Start"), "abc1234"},
		"detached":          {shellStep("git cherry-pick x", "[detached HEAD abc1234def] Fix\r\n"), "abc1234def"},
		"a failed push":     {st.Step{Tool: "bash", Args: st.Object("command", "git commit && git push"), Result: st.Result{Text: line, IsError: true}}, "abc1234"},
		"in a script":       {st.Step{Tool: "codemode", Result: st.Result{Text: line, Nested: []st.Nested{{Name: "bash", Args: st.Object("command", "git commit")}}}}, "abc1234"},
		"on a later line":   {shellStep("cd app\ngit revert x", line), "abc1234"},
		"by a descendant":   {st.Step{Tool: "exec", Args: st.Object("command", "git commit"), Result: st.Result{Text: line}}, "abc1234"},
		"an old log":        {shellStep("cat build.log", line), spend.Uncommitted},
		"a file":            {st.Step{Tool: "read", Args: st.Object("path", "commit.txt"), Result: st.Result{Text: line}}, spend.Uncommitted},
		"quoted in a diff":  {shellStep("git diff", "+"+line), spend.Uncommitted},
		"nothing to commit": {shellStep("git commit", "nothing to commit"), spend.Uncommitted},
	} {
		s := st.New("s", "/w", time.UnixMilli(noon))
		s.User("go")
		s.Run(paid(7), c.step)
		if got := grouped(analyzetest.History(t, s), time.UTC, spend.Commit); got != c.want+"=7" {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestATurnGoesToTheFirstCommitInOrAfterIt(t *testing.T) {
	s := st.New("s", "/w", time.UnixMilli(noon))
	s.User("plan")
	s.Reply(paid(1000))
	s.User("commit twice")
	s.Run(paid(200), shellStep("git commit", "[main aaaaaaa] One"))
	s.Run(paid(30), shellStep("git commit", "[main bbbbbbb] Two"))
	s.User("more")
	s.Reply(paid(500))
	committed := s.Bash(st.Bash{Command: "git commit -am x", Output: "[main ccccccc] Three"})
	s.User("left over")
	s.Reply(paid(4))
	fork := s.Fork("f", committed, s.Now().Add(time.Hour))
	fork.User("another way")
	fork.Run(paid(60), shellStep("git commit", "[main ddddddd] Four"))
	const want = "aaaaaaa=1230, ccccccc=500, ddddddd=60, uncommitted=4"
	if got := grouped(analyzetest.History(t, s, fork), time.UTC, spend.Commit); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASubAgentGoesWithItsParentsCommit(t *testing.T) {
	parent := st.New("p", "/w", time.UnixMilli(noon))
	child := st.New("c", "/w", time.UnixMilli(at(1)))
	child.Reply(paid(50))
	parent.User("go")
	run := st.Object("agent", "scout", "exitCode", 0, "sessionFile", child.Path(), "usage", st.Object("input", 50, "cost", 0.00015))
	parent.Run(paid(1), st.Step{Tool: "subagent", Result: st.Result{Details: st.Object("mode", "single", "results", []any{run})}})
	parent.Run(paid(2), shellStep("git commit", "[main aaaaaaa] One"))
	for _, read := range [][]*st.Session{{parent}, {parent, child}} {
		if got := grouped(analyzetest.History(t, read...), time.UTC, spend.Commit); got != "aaaaaaa=53" {
			t.Errorf("with %d files: got %s", len(read), got)
		}
	}
}

func TestFourKeysKeepEachGroupTogether(t *testing.T) {
	var sessions []*st.Session
	for i, c := range []struct {
		cwd            string
		minute, tokens int
	}{{"/w/blog", 0, 50}, {"/w/shop", 1, 20}, {"/w/shop/.worktrees/x", 2, 40}, {"/w/blog", 31, 900}} {
		s := st.New(fmt.Sprint("s", i), c.cwd, time.UnixMilli(at(60*c.minute)))
		s.Reply(paid(c.tokens))
		sessions = append(sessions, s)
	}
	const want = "2026-07-01T17:00 /w/shop anthropic s2=40, 2026-07-01T17:00 /w/shop anthropic s1=20, " +
		"2026-07-01T17:00 /w/blog anthropic s0=50, 2026-07-01T18:00 /w/blog anthropic s3=900"
	india := time.FixedZone("", 5*3600+1800)
	if got := grouped(analyzetest.History(t, sessions...), india, spend.Hour, spend.Project, spend.Provider, spend.Session); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
