package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze/check"
	st "piscope/internal/sessiontest"
)

// authorRun saves a run in which edit fails, and the author's tool, if it has a description, works.
func authorRun(t *testing.T, edit, mine string) string {
	s := mcpSession()
	tools := []st.Tool{{Name: "edit", Description: edit}}
	steps := []st.Step{{Tool: "edit", Result: st.Result{IsError: true}}, {Tool: "mcp", Args: st.Object("server", "my-db", "tool", "q")}}
	if mine != "" {
		tools, steps = append(tools, st.Tool{Name: "my_lint", Description: mine}), append(steps, st.Step{Tool: "my_lint"})
	}
	s.System(st.System{Content: edit, Tools: tools})
	s.Run(st.Reply{}, steps...)
	s.Reply(st.Reply{Text: "Done"})
	return saveSessions(t, t.TempDir(), s)[0]
}

func TestCheckOfSelectedTools(t *testing.T) {
	sh := historyShell(t)
	sh.Cwd = t.TempDir()
	run, piChanged := authorRun(t, fill(500), fill(20)), authorRun(t, fill(900), fill(20))
	reworded, gone := authorRun(t, fill(500), strings.ToUpper(fill(20))), authorRun(t, fill(500), "")
	const mine = "--tool my_* --server my-db "
	for _, c := range []struct {
		run, flags string
		status     int
		says       string
	}{
		{run, mine + "--golden g.json --update", 0, "Wrote"},
		{run, mine + "--golden g.json --update --only wording", 0, "Wrote"},
		{piChanged, "--server my_db --tool my_* --golden g.json", 0, "match"},
		{reworded, mine + "--golden g.json", 4, "my_lint"},
		{gone, mine + "--golden g.json", 2, "no tool matches"},
		{run, "--golden g.json", 1, "was written with --tool 'my_*' --server my-db"},
		{run, "--tool my_lint --server my-db --golden g.json", 1, "was written with"},
		{run, "--tool edit --golden g.json --update --only prompt", 1, "was written with"},
		{run, mine + "--golden g.json --only spend --update", 1, "spend is of the whole run"},
		{run, "--golden whole.json --update", 0, "Wrote"},
		{run, "--tool * --golden whole.json", 1, "was written with no --tool"},
		{run, mine + "--max-tool-error-rate 0 --max-prompt-tokens 100", 0, "whole run"},
		{run, mine + "--max-prompt-tokens 20", 4, "FAIL"},
		{run, "--tool edit --max-tool-error-rate 50%", 4, "100.0%"},
		{run, "--server my-db --max-prompt-tokens 100", 4, "no request carried"},
		{run, mine + "--forbid-tool edit", 4, "FAIL"},
		{run, "--tool nope --max-cost 9", 2, "no tool matches"},
	} {
		out := sh.run(t, append([]string{"check", c.run}, strings.Fields(c.flags)...)...)
		if out.Status != c.status || !strings.Contains(out.Stdout+out.Stderr, c.says) {
			t.Errorf("%s: want status %d and %q, got %+v", c.flags, c.status, c.says, out)
		}
	}
	golden := fileText(t, filepath.Join(sh.Cwd, "g.json"))
	if strings.Contains(golden, "edit") || strings.Contains(golden, "section") || !strings.Contains(golden, `"mcp__my_db__q: calls": 1`) {
		t.Errorf("the golden is not the author's part alone:\n%s", golden)
	}

	if r := runJSON[check.DiffResult](t, sh, "diff", run, piChanged, "--tool", "my_*"); r.Moved != 0 || len(r.Rows) == 0 {
		t.Errorf("Pi's change moved the author's figures: %+v", r)
	}
	if r := runJSON[check.DiffResult](t, sh, "diff", gone, run, "--tool", "my_*", "--only", "prompt"); len(r.Rows) != 1 || r.Rows[0].Movement != check.Added {
		t.Errorf("a new tool gave %+v", r)
	}
	if out := sh.run(t, "diff", gone, gone, "--tool", "my_*"); out.Status != 2 {
		t.Errorf("a tool of neither side gave %+v", out)
	}
}
