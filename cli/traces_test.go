package cli

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze/timeline"
)

func loopTraceOf(events int) string {
	var list []string
	for i := range events {
		list = append(list, fmt.Sprintf(`{"id":"e%d","timestamp":%d,"category":"agent","type":"agent_start","summary":"s","payload":{}}`, i, 1780000000000+i))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func TestTracesAreListedAndWorkAsTargets(t *testing.T) {
	sh := historyShell(t)
	env := sh.env(t, nil, nil)
	env.Home = t.TempDir()
	dir := filepath.Join(env.Home, ".pi/agent/agent-loop-debugger/traces")
	const newer, older = "agent-loop-2026-06-03T10-00-00-000Z.json", "agent-loop-2026-06-01T10-00-00-000Z.json"
	putFile(t, filepath.Join(dir, newer), loopTraceOf(3))
	putFile(t, filepath.Join(dir, "agent-loop-2026-06-02T10-00-00-000Z.json"), "[]")
	putFile(t, filepath.Join(dir, older), loopTraceOf(2))
	run := func(args ...string) string {
		var out strings.Builder
		env.Stdout, env.Stderr = &out, &out
		Run(t.Context(), args, env)
		return out.String()
	}
	rows := decodeJSON[timeline.TracesResult](t, run("traces", "--json")).Rows
	if len(rows) != 3 || *rows[0].EventCount != 3 || rows[1].Problem == nil || *rows[2].EventCount != 2 {
		t.Fatalf("rows = %+v", rows)
	}
	for target, want := range map[string]string{"trace:1": newer, older: older, "trace:2": "empty list", "trace:4": "from 1 to 3"} {
		if got := run("sessions", target, "--json"); !strings.Contains(got, want) {
			t.Errorf("%s: no %q in %s", target, want, got)
		}
	}
}

// exportPage has two replies to one prompt, and is at the first.
func exportPage() string {
	reply := func(id string, tokens int) string {
		return fmt.Sprintf(`{"type":"message","id":%q,"parentId":"u","timestamp":"2026-06-01T10:00:02Z","message":{"role":"assistant",`+
			`"provider":"p","model":"m","stopReason":"stop","content":[],"usage":{"input":%d,"output":0,"cost":{"total":1}}}}`, id, tokens)
	}
	data := `{"header":{"type":"session","version":3,"id":"exported","timestamp":"2026-06-01T10:00:00Z","cwd":"/w"},"entries":[` +
		`{"type":"message","id":"u","parentId":null,"timestamp":"2026-06-01T10:00:01Z","message":{"role":"user","content":"hi"}},` +
		reply("a", 1111) + ",\n" + reply("b", 2222) + `],"leafId":"a","systemPrompt":"Be brief.",` +
		`"tools":[{"name":"lookup","description":"d","parameters":{}}],"renderedTools":{"c":{"html":["x"]}}}`
	const tag = `<script id="session-data" type="application/json">`
	return "<!DOCTYPE html>\r\n<!-- " + tag + " --><style>/* " + tag + strings.Repeat(" ", 70000) + "*/</style><script>'" + tag + "'</script>" +
		tag + "\r\n  " + base64.StdEncoding.EncodeToString([]byte(data)) + "</script></html>"
}

func TestHTMLExportReadsAsItsSession(t *testing.T) {
	sh, dir, page := historyShell(t), t.TempDir(), exportPage()
	file := putFile(t, filepath.Join(dir, "page.html"), page)
	putFile(t, filepath.Join(dir, "other.html"), "<html></html>")
	putFile(t, filepath.Join(dir, "notes.md"), `{"type":"agent_start"}`)
	putFile(t, filepath.Join(dir, "package.json"), `{}`)
	cut := putFile(t, filepath.Join(t.TempDir(), "cut.html"), page[:len(page)-260])
	for _, c := range []struct {
		args         []string
		want, unwant string
	}{
		{[]string{"context", file, "--json"}, "1111", "2222"},
		{[]string{"context", file, "--json"}, "lookup", "skipped"},
		{[]string{"resources", file, "--json"}, "lookup", "skipped"},
		{[]string{"sessions", dir, "--json"}, "3333", "skipped"},
		{[]string{"sessions", dir, "--json"}, "page.html", "notes.md"},
		{[]string{"stats", cut, "--json"}, "cut short", "3333"},
		{[]string{"stats", cut, "--json"}, "1111", "3333"},
		{[]string{"stats", filepath.Join(dir, "other.html")}, "no session data", "not JSON"},
	} {
		if got := fmt.Sprint(sh.run(t, c.args...)); !strings.Contains(got, c.want) || strings.Contains(got, c.unwant) {
			t.Errorf("%v: want %q and no %q in %s", c.args, c.want, c.unwant, got)
		}
	}
}
