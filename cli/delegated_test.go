package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
)

// A delegation is a history whose first session has spent $1 on a reply of its
// own. Every dollar buys 100 tokens, so one figure checks both.
type delegation struct {
	parent *st.Session
	files  map[string]*st.Session // by path below the sessions directory
}

// result appends a tool result that bills so many dollars, or has no usage for 0.
func (d *delegation) result(tool string, billed int, details ...any) {
	r := st.Result{Text: "done", Details: st.Object(details...)}
	if billed > 0 {
		r.Usage = st.Dollars(billed)
	}
	d.parent.Result(d.parent.Call(tool, nil), r)
}

func flatUsage(dollars int) json.RawMessage {
	return st.Object("input", 90*dollars, "output", 10*dollars, "cacheRead", 0, "cacheWrite", 0, "cost", dollars, "turns", 1)
}

// run is a pi-subagents result, whose session file exists if present is set.
func (d *delegation) run(n, dollars int, present bool) json.RawMessage {
	child := st.New(fmt.Sprint("child", n), "/w", d.parent.Now().Add(time.Second))
	child.Parent = d.parent.Path()
	return d.child(child, fmt.Sprintf("r/run-%d/session.jsonl", n), dollars, present)
}

func (d *delegation) child(s *st.Session, name string, dollars int, present bool) json.RawMessage {
	path := strings.TrimSuffix(d.parent.RelPath(), ".jsonl") + "/" + name
	s.Reply(st.Reply{Text: name, Usage: st.Dollars(dollars)})
	if present {
		d.files[path] = s
	}
	return st.Object("agent", "scout", "exitCode", 0, "sessionFile", st.SessionsDir+"/"+path, "usage", flatUsage(dollars))
}

func (d *delegation) subagent(billed int, runs ...json.RawMessage) {
	d.result("subagent", billed, "runId", "r", "results", runs)
}

func (d *delegation) wait(billed int, runs ...json.RawMessage) {
	d.result("bg_wait", billed, "completions", []any{st.Object("runId", "r", "results", runs)})
}

// collect lists tasks a ($2) and b ($4), and bills those named.
func (d *delegation) collect(billed int, ids ...string) {
	task := func(id string, dollars int) any {
		return st.Object("taskId", id, "status", "completed", "usage", st.Dollars(dollars))
	}
	d.result("agent_result", billed, "batchId", "batch", "tasks", []any{task("a", 2), task("b", 4)},
		"usageReceipt", st.Object("taskIds", append([]string{}, ids...)))
}

func (d *delegation) clone() *st.Session {
	s := d.parent.Fork("clone", d.parent.Leaf(), d.parent.Now().Add(time.Hour))
	d.files[s.RelPath()] = s
	return s
}

func addRetroOf(s *st.Session, dollars int) {
	s.Custom("supi-debug-event", st.Object("id", 1, "timestamp", s.Now().UnixMilli(), "source", "supi-agent", "level", "info",
		"category", "agent-run-retrospective", "message", "m", "data", st.Object("runKey", "k", "status", "completed",
			"usage", st.Dollars(dollars), "metrics", st.Object("usage", st.Dollars(64)))))
}

func TestDelegatedSpendCountsOnce(t *testing.T) {
	example := func(d *delegation, more ...any) {
		d.result("subagent", 0, "results", []any{st.Object("agent", "scout", "exitCode", 0, "usage", flatUsage(2),
			"messages", append(more, st.Object("role", "assistant", "usage", st.Dollars(2))))})
	}
	for _, c := range []struct {
		name                                       string
		build                                      func(*delegation)
		total, recorded, copies, delegated, parent int // dollars
	}{
		{"billed, file present", func(d *delegation) { d.subagent(2, d.run(0, 2, true)) }, 3, 5, 2, 0, 1},
		{"billed, file gone", func(d *delegation) { d.subagent(2, d.run(0, 2, false)) }, 3, 3, 0, 0, 3},
		{"billed, file cut to its header", func(d *delegation) {
			d.subagent(2, d.run(0, 2, true))
			for path := range d.files {
				if d.files[path] != d.parent {
					d.files[path] = st.New("child0", "/w", d.parent.Now())
				}
			}
		}, 3, 3, 0, 0, 3},
		{"unbilled, file present", func(d *delegation) { d.subagent(0, d.run(0, 2, true)) }, 3, 3, 0, 0, 1},
		{"unbilled, file gone", func(d *delegation) { d.subagent(0, d.run(0, 2, false)) }, 3, 1, 0, 2, 3},
		{"billed, one file of two", func(d *delegation) { d.subagent(6, d.run(0, 2, true), d.run(1, 4, false)) }, 7, 9, 2, 0, 5},
		{"unbilled, one file of two", func(d *delegation) { d.subagent(0, d.run(0, 2, true), d.run(1, 4, false)) }, 7, 3, 0, 4, 5},
		{"fork child", func(d *delegation) {
			fork := d.parent.Fork("fork", d.parent.Leaf(), d.parent.Now().Add(time.Second))
			d.subagent(2, d.child(fork, "forks/"+fork.FileName(), 2, true))
		}, 3, 6, 3, 0, 1},
		{"wait bills again", func(d *delegation) { r := d.run(0, 2, false); d.wait(2, r); d.wait(2, r) }, 3, 5, 2, 0, 3},
		{"wait bills again, file present", func(d *delegation) { r := d.run(0, 2, true); d.wait(2, r); d.wait(2, r) }, 3, 7, 4, 0, 1},
		{"wait lists again", func(d *delegation) { r := d.run(0, 2, false); d.wait(2, r); d.wait(0, r) }, 3, 3, 0, 0, 3},
		{"wait bills what was listed", func(d *delegation) { r := d.run(0, 2, false); d.subagent(0, r); d.wait(2, r) }, 3, 3, 2, 2, 3},
		{"wait bills only the new run", func(d *delegation) {
			r := d.run(0, 2, false)
			d.wait(2, r)
			d.wait(4, r, d.run(1, 4, false))
		}, 7, 7, 0, 0, 7},
		{"wait bills the old run with the new", func(d *delegation) {
			r := d.run(0, 2, false)
			d.wait(2, r)
			d.wait(6, r, d.run(1, 4, false))
		}, 7, 9, 2, 0, 7},
		{"wait bills one old run of two again", func(d *delegation) {
			a, b := d.run(0, 2, false), d.run(1, 4, false)
			d.wait(6, a, b)
			d.wait(10, a, b, d.run(2, 8, false))
		}, 15, 17, 2, 0, 15},
		{"agent_result repeated", func(d *delegation) { d.collect(6, "a", "b"); d.collect(0) }, 7, 7, 0, 0, 7},
		{"agent_result in two parts", func(d *delegation) { d.collect(2, "a"); d.collect(4, "b") }, 7, 7, 4, 4, 7},
		{"Pi's example, twice", func(d *delegation) { example(d); example(d) }, 5, 1, 0, 4, 5},
		{"Pi's example in a clone", func(d *delegation) { example(d); d.clone() }, 3, 2, 1, 2, 3},
		{"Pi's example, nested", func(d *delegation) {
			example(d, st.Object("role", "toolResult", "toolName", "subagent",
				"details", st.Object("results", []any{st.Object("agent", "inner", "usage", flatUsage(4))})))
		}, 7, 1, 0, 6, 7},
		{"retrospective in a clone", func(d *delegation) { addRetroOf(d.parent, 2); d.clone() }, 3, 2, 1, 2, 3},
		{"retrospective stored anew", func(d *delegation) { addRetroOf(d.parent, 2); addRetroOf(d.clone(), 2) }, 3, 2, 1, 2, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			parent := st.New("parent", "/w", testNow.AddDate(0, 0, -1))
			parent.Reply(st.Reply{Text: "delegating", Usage: st.Dollars(1)})
			d := &delegation{parent, map[string]*st.Session{parent.RelPath(): parent}}
			c.build(d)
			sh := historyShell(t)
			for path, s := range d.files {
				putFile(t, filepath.Join(sh.sessionsDir(), path), string(s.Bytes()))
			}
			want := func(what string, got analyze.Spend, dollars int) {
				if math.Abs(float64(got.Cost)-float64(dollars)) > 1e-9 || got.Tokens.Total != int64(100*dollars) {
					t.Errorf("%s is $%v and %d tokens, want $%d", what, got.Cost, got.Tokens.Total, dollars)
				}
			}
			r := runJSON[spend.SessionsResult](t, sh, "sessions", "-A")
			want("total", r.Spend, c.total)
			want("recorded", r.Ledger.Recorded, c.recorded)
			want("copies", r.Ledger.Copies, c.copies)
			want("delegated", r.Ledger.Delegated, c.delegated)
			want("total by the ledger", r.Spend, c.recorded-c.copies+c.delegated)
			var rows, own analyze.Spend
			for _, row := range r.Rows {
				rows.Cost += row.Cost
				rows.Tokens.Total += row.Tokens.Total
				if *row.ID == "parent" {
					own = row.Spend
				}
			}
			want("the sum of the rows", rows, c.total)
			want("the parent's row", own, c.parent)
		})
	}
}

type refCollector []string

func (c *refCollector) Add(e *record.Entry) { *c = append(*c, e.Retro.Ref) }
func (*refCollector) End(*record.Session)   {}

// The refs were computed with Node's JSON.stringify and crypto.createHash.
func TestRetrospectiveRefsMatchJavaScript(t *testing.T) {
	for _, c := range [][2]string{
		{`"runKey":"a<b>&"`, "R-aa8eebe6fb8bc690"},
		{`"text":"a<b>&"`, "R-188541b71f610aab"},
		{`"runKey":"","text":"a\u003cb\u003E\u0026"`, "R-188541b71f610aab"},
		{"\"text\":\"a\u2028b\"", "R-f01dd1eebfc02188"},
		{`"text":"a\u2028b"`, "R-f01dd1eebfc02188"},
		{`"text":"a\ud800b"`, "R-9a6555176ca51720"},
		{`"text":"a\uD800\u0062"`, "R-9a6555176ca51720"},
		{`"text":"\ud83d\ude00\/\u000a\u0001"`, "R-d0568ed9a1733cae"},
		{`"runKey":7`, "R-657875b1fc74cbf8"},
	} {
		dir := t.TempDir()
		file := putFile(t, filepath.Join(dir, "s.jsonl"), string(st.New("s", "/w", testNow).Bytes())+
			`{"type":"custom","id":"e1","customType":"supi-debug-event","data":{"timestamp":1e3,"source":"supi-agent",`+
			`"category":"agent-run-retrospective","data":{"status":"completed",`+c[0]+"}}}\n")
		history := store.Open(store.Options{Cwd: dir, Home: dir, Getenv: func(string) string { return "" }})
		sel, err := history.Select(t.Context(), store.Request{Targets: []string{file}})
		if err != nil {
			t.Fatal(err)
		}
		var refs refCollector
		if _, err := scan.Run(t.Context(), sel.Sessions, scan.Options{}, &refs); err != nil || len(refs) != 1 || refs[0] != c[1] {
			t.Errorf("%s: refs %v, want %s (%v)", c[0], refs, c[1], err)
		}
	}
}
