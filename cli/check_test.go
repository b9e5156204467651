package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/check"
	st "piscope/internal/sessiontest"
)

// ciRun costs $0.01 for each 1,000 tokens of size. It has a prompt of 100
// tokens besides its workspace's path, and two calls of which one fails.
func ciRun(id, workspace string, start time.Time, size int) *st.Session {
	model := st.Model{Provider: "p", ID: "m", Rates: st.Rates{Input: 10}}
	s := st.New(id, workspace, start)
	s.Model(model)
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: fill(100)}, {Name: "cwd", Text: workspace}}})
	s.User("Private words.")
	s.Run(st.Reply{Usage: model.Price(size, 0, 0, 0)}, st.Step{Tool: "read"}, st.Step{Tool: "bash", Result: st.Result{IsError: true}})
	return s
}

func checkRun(t *testing.T, s *st.Session, args ...string) outcome {
	t.Helper()
	sh := historyShell(t)
	sh.Cwd = t.TempDir()
	putFile(t, filepath.Join(sh.Cwd, "run.jsonl"), string(s.Bytes()))
	return sh.run(t, slices.Concat([]string{"check", "run.jsonl"}, args)...)
}

func TestGoldenIsTheSameOnAnyMachine(t *testing.T) {
	dir := t.TempDir()
	here, there := filepath.Join(dir, "here.json"), filepath.Join(dir, "there.json")
	checkRun(t, ciRun("first-id", "/srv/a", testNow, 1000), "--golden", here, "--update", "--allow-outside")
	checkRun(t, ciRun("other-id", "/home/some one/long/path", testNow.Add(-time.Hour), 1000), "--golden", there, "--update", "--allow-outside")
	text := fileText(t, here)
	if text != fileText(t, there) {
		t.Errorf("the files differ:\n%s\n%s", text, fileText(t, there))
	}
	for _, private := range []string{"first-id", "/srv", "Private", "2026"} {
		if strings.Contains(text, private) {
			t.Errorf("the golden file holds %q", private)
		}
	}

	putFile(t, there, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	for _, c := range []struct {
		size, status int
		args         []string
		says         string
	}{
		{1000, 0, nil, "match"},
		{1100, exitCheckFailed, nil, "+10.0%"},
		{1100, 0, []string{"--tolerance", "10%"}, "within 10.0%"},
		{1101, exitCheckFailed, []string{"--tolerance", "0.1"}, "--update"},
		{2000, 0, []string{"--only", "prompt,tools"}, "match"},
	} {
		out := checkRun(t, ciRun("s", "/w", testNow, c.size), append(c.args, "--golden", there)...)
		if out.Status != c.status || !strings.Contains(out.Stdout, c.says) {
			t.Errorf("%+v: got %+v", c, out)
		}
	}
}

func TestGoldenRefusals(t *testing.T) {
	dir, s := t.TempDir(), ciRun("s", "/w", testNow, 1000)
	notes := putFile(t, filepath.Join(dir, "notes"), `{"mine":1}`)
	for says, args := range map[string][]string{
		"write it with --update": {"--golden", filepath.Join(dir, "missing")},
		"not a piscope golden":   {"--golden", notes, "--update"},
		"newer piscope":          {"--golden", putFile(t, filepath.Join(dir, "new"), `{"format":"piscope/golden","version":4}`)},
		"cut:2: ":                {"--golden", putFile(t, filepath.Join(dir, "cut"), "{\"format\":\"piscope/golden\",\n<<<<")},
		"nothing to check":       nil,
		"expected a share":       {"--max-tool-error-rate", "10"},
		"expected dollars":       {"--max-cost", "NaN"},
	} {
		if out := checkRun(t, s, args...); out.Status != exitError || !strings.Contains(out.Stderr, says) {
			t.Errorf("%v: got %+v", args, out)
		}
	}
	if fileText(t, notes) != `{"mine":1}` {
		t.Error("--update replaced a file that is not a golden")
	}
}

func TestBudgets(t *testing.T) {
	s := ciRun("s", "/abc", testNow, 1000)
	for _, c := range [][3]string{ // a flag, a limit that passes and the nearest that fails
		{"--max-cost", "0.01", "0.0099"}, {"--max-tokens", "1k", "999"}, {"--max-context", "1000", "999"}, {"--max-context", "50%", "49%"},
		{"--max-prompt-tokens", "101", "100"}, {"--max-tool-error-rate", "50%", "0.49"},
		{"--require-tool", "re*", "edit"}, {"--forbid-tool", "edit", "bash"},
	} {
		for i, status := range []int{0, exitCheckFailed} {
			if out := checkRun(t, s, c[0], c[1+i], "--window", "2000"); out.Status != status {
				t.Errorf("%s %s: got %+v", c[0], c[1+i], out)
			}
		}
	}
	for limit, status := range map[string]int{"2": 0, "1": exitCheckFailed} {
		if out := demoShell(t).run(t, "check", "fixtures/session.jsonl", "--max-cache-misses", limit); out.Status != status {
			t.Errorf("at most %s misses: got %+v", limit, out)
		}
	}
}

func TestBudgetThatCannotBeJudgedFails(t *testing.T) {
	for says, args := range map[string][]string{
		"no price":            {"fixtures/odd/unpriced.jsonl", "--max-cost", "100"},
		"window of":           {"fixtures/odd/unpriced.jsonl", "--max-context", "99%"},
		"input is missing":    {"fixtures/odd/damaged.jsonl", "--max-tokens", "1m"},
		"no sessions":         {t.TempDir(), "--forbid-tool", "bash"},
		"prompt is not recor": {"1f6a90c3", "--max-prompt-tokens", "1m"},
	} {
		out := demoShell(t).run(t, slices.Concat([]string{"check", "--json"}, args)...)
		r := decodeJSON[check.Result](t, out.Stdout)
		if v := r.Budgets[0]; out.Status != exitCheckFailed || v.Unjudged == nil || !strings.Contains(*v.Unjudged, says) {
			t.Errorf("%v: got %+v", args, out)
		}
	}
}

func TestCheckReadsAStream(t *testing.T) {
	sh := historyShell(t)
	s := ciRun("s", "/w", testNow, 1000)
	s.Reply(st.Reply{Text: "Done.", Usage: st.Model{Rates: st.Rates{Input: 10}}.Price(1000, 0, 0, 0)})
	sh.Stdin = string(s.Stream())
	if r := runJSON[check.Result](t, sh, "check", "-", "--max-cost", "1"); *r.Budgets[0].Actual != 0.02 {
		t.Errorf("got %+v", r)
	}
}
