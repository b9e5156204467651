package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

func TestCheckDoesNotPassOnWhatItCannotSee(t *testing.T) {
	withCall := func(step st.Step) string {
		s := ciRun("s", "/abc", testNow, 1000)
		s.Run(st.Reply{}, step)
		return string(s.Bytes())
	}
	clean := withCall(st.Step{Tool: "gh/delete"})
	lines := strings.SplitAfter(clean, "\n")
	lost := strings.Join(slices.Delete(slices.Clone(lines), 4, 5), "")
	undated := strings.Join(lines[:4], "") + strings.ReplaceAll(lines[4], `"timestamp"`, `"t"`) + strings.Join(lines[5:], "")
	script := withCall(st.Step{Tool: "codemode", Result: st.Result{Nested: []st.Nested{{Name: "read"}}, Partial: true}})
	proxied := withCall(st.Step{
		Tool: "mcp", Args: st.Object("server", "my-db", "tool", "drop"),
		Result: st.Result{Details: st.Object("mode", "call", "server", "my-db", "tool", "drop")},
	})
	free := st.New("s", "/abc", testNow)
	free.Reply(st.Reply{Text: "Done.", Usage: &st.Usage{}})

	for name, c := range map[string]struct {
		files  []string
		args   string
		status int
	}{
		"clean":                 {[]string{clean}, "--max-cost=9 --forbid-tool=*del", 0},
		"skipped file":          {[]string{clean, `{"kind":"header"}`}, "--max-cost=9", exitCheckFailed},
		"lost line":             {[]string{lost}, "--max-cost=9", exitCheckFailed},
		"undated, no dates":     {[]string{undated}, "--max-cost=9", 0},
		"undated, with dates":   {[]string{undated}, "--max-cost=9 --since=2020-01-01", exitCheckFailed},
		"no usage, cost":        {[]string{string(free.Bytes())}, "--max-cost=9", exitCheckFailed},
		"no usage, tokens":      {[]string{string(free.Bytes())}, "--max-tokens=9", exitCheckFailed},
		"unlisted calls, tool":  {[]string{script}, "--forbid-tool=edit", exitCheckFailed},
		"unlisted calls, rate":  {[]string{script}, "--max-tool-error-rate=99%", exitCheckFailed},
		"unlisted calls, cost":  {[]string{script}, "--max-cost=9", 0},
		"slash in a name":       {[]string{clean}, "--forbid-tool=g*del*e", exitCheckFailed},
		"through the proxy":     {[]string{proxied}, "--forbid-tool=mcp__my_db__*", exitCheckFailed},
		"proxy, another server": {[]string{proxied}, "--forbid-tool=mcp__web__*", 0},
		"empty name":            {[]string{clean}, "--forbid-tool=", 1},
	} {
		dir := t.TempDir()
		for i, text := range c.files {
			putFile(t, filepath.Join(dir, string(rune('a'+i))+".jsonl"), text)
		}
		if out := historyShell(t).run(t, append([]string{"check", dir}, strings.Fields(c.args)...)...); out.Status != c.status {
			t.Errorf("%s: want status %d, got %+v", name, c.status, out)
		}
	}
}
