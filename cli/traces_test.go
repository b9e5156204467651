package cli

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze/timeline"
	"piscope/internal/sessiontest"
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

func TestTracesGiveTheirWorkspaceAndStatuses(t *testing.T) {
	sh, dir := historyShell(t), t.TempDir()
	loop, markdown := filepath.Join(dir, "loop.json"), filepath.Join(dir, "export.md")
	events, bullets := strings.TrimSuffix(loopTraceOf(300), "]"), "# pi-debug-tool export\n\n- exported at: 2026-06-01T10:00:00.000Z\n\n## trace\n"
	for i, status := range []int{429, 200, 200} {
		events += fmt.Sprintf(`,{"id":"r%d","timestamp":1780000001000,"type":"after_provider_response","payload":{"status":%d}}`, i, status)
		bullets += fmt.Sprintf(`- {"seq":%d,"wallTime":1780000001000,"kind":"provider","name":"after_provider_response","data":{"status":%d}}`+"\n", i, status)
	}
	putFile(t, loop, events+`,{"id":"p","timestamp":1780000002000,"type":"before_agent_start","payload":{"systemPromptOptions":{"cwd":"/home/dev/quay"}}}]`)
	putFile(t, markdown, bullets)
	for file, wants := range map[string][]string{loop: {"2 × 200 · 1 × 429\n", "/home/dev/quay"}, markdown: {"2 × 200 · 1 × 429 (in the traced events)"}} {
		out := sh.ok(t, "stats", file).Stdout + sh.ok(t, "doctor", file).Stdout
		for _, want := range append(wants, "turned down requests: 1 × 429") {
			if !strings.Contains(out, want) {
				t.Errorf("no %q in:\n%s", want, out)
			}
		}
	}
}

func TestAgentEventsOfASessionAreItsRuns(t *testing.T) {
	s := turnsSession("a1", 1)
	s.Reply(sessiontest.Reply{Text: "Done."})
	addTurn(s) // still running
	sh := historyShell(t, s)
	all := runJSON[timeline.Result](t, sh, "timeline", "a1").Rows
	var got []string
	for _, row := range runJSON[timeline.Result](t, sh, "timeline", "a1", "--category", "agent").Rows {
		got = append(got, fmt.Sprint(*row.Run, " ", row.Category, " ", row.Type, " ", all[row.Number-1].Type))
	}
	const want = "1 agent agent_start prompt, 1 agent agent_end request, 2 agent agent_start prompt"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
