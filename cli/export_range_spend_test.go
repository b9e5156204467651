package cli

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
)

// A spender writes a history with every kind of spend, a second between entries.
type spender struct {
	rng   *rand.Rand
	now   time.Time
	files map[string][]string
	ids   int
}

func (g *spender) stamp() string { return g.now.UTC().Format(time.RFC3339) }

func (g *spender) open(name, parent string) {
	g.now = g.now.Add(time.Second)
	g.files[name] = []string{fmt.Sprintf(`{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":"/w","parentSession":%q}`, name, g.stamp(), parent)}
}

// add appends an entry, a child of the one before, and returns its id.
func (g *spender) add(file, kind, format string, args ...any) string {
	g.now = g.now.Add(time.Second)
	n, parent := len(g.files[file]), "null"
	if n > 1 {
		parent = fmt.Sprintf(`"%08x"`, n-1)
	}
	id := fmt.Sprintf("%08x", n)
	g.files[file] = append(g.files[file], fmt.Sprintf(`{"type":%q,"id":%q,"parentId":%s,"timestamp":%q,%s}`, kind, id, parent, g.stamp(), fmt.Sprintf(format, args...)))
	return id
}

func usageOfSize(n int) string {
	return fmt.Sprintf(`{"input":%d,"output":%[1]d,"cacheRead":0,"cacheWrite":0,"cost":{"total":%g}}`, n, float64(n)/1000)
}

func (g *spender) reply(file string) (id string, size int) {
	size = 1 + g.rng.IntN(9999)
	return g.add(file, "message", `"message":{"role":"assistant","provider":"p","model":"m","content":[],"stopReason":"stop","usage":%s}`, usageOfSize(size)), size
}

// child spends as a sub-agent, whose file may be gone.
func (g *spender) child(parent string) (name string, size int) {
	g.ids++
	name = fmt.Sprintf("child-%d.jsonl", g.ids)
	g.open(name, "/s/"+parent)
	for range 3 {
		_, n := g.reply(name)
		size += n
	}
	if g.rng.IntN(3) == 0 {
		delete(g.files, name)
	}
	return name, size
}

func (g *spender) turn(file string) {
	g.add(file, "message", `"message":{"role":"user","content":"go"}`)
	reply, size := g.reply(file)
	switch kind := g.rng.IntN(7); kind {
	case 0:
		g.add(file, "compaction", `"summary":"s","firstKeptEntryId":%q,"usage":%s`, reply, usageOfSize(size+1))
	case 1:
		g.add(file, "branch_summary", `"summary":"s","fromId":%q,"usage":%s`, reply, usageOfSize(size+2))
	case 2:
		g.add(file, "usage", `"kind":"cache_warm","provider":"p","model":"m","usage":%s`, usageOfSize(size+3))
	case 3:
		_, spent := g.child(file)
		g.add(file, "usage", `"kind":"subagent","provider":"p","model":"m","usage":%s`, usageOfSize(spent))
	case 4:
		_, spent := g.child(file)
		g.add(file, "child_usage_attributed", `"targetId":%q,"aggregateUsage":%s`, reply, usageOfSize(size+spent))
	default:
		name, spent := g.child(file)
		billed := map[int]string{5: `"usage":` + usageOfSize(spent) + ","}[kind]
		for range 1 + g.rng.IntN(2) { // a run may be reported again
			g.add(file, "message", `"message":{"role":"toolResult","toolCallId":"c","toolName":"subagent","content":[],%s`+
				`"details":{"mode":"single","runId":%q,"results":[{"agent":"a","exitCode":0,"sessionFile":"/s/%[2]s","usage":%s}]}}`, billed, name, usageOfSize(spent))
		}
	}
}

func TestExportOfAnyRangeHasTheSpendThatUsageGives(t *testing.T) {
	for seed := range uint64(40) {
		start := testNow.AddDate(0, 0, -9).Truncate(time.Second)
		g := &spender{rng: rand.New(rand.NewPCG(seed, 1)), now: start, files: map[string][]string{}}
		g.open("main.jsonl", "")
		for range 4 {
			g.turn("main.jsonl")
		}
		g.open("fork.jsonl", "/s/main.jsonl")
		g.files["fork.jsonl"] = append(g.files["fork.jsonl"], g.files["main.jsonl"][1:]...)
		g.turn("fork.jsonl")
		g.turn("main.jsonl")
		sh := shell{Home: t.TempDir()}
		for name, lines := range g.files {
			putFile(t, filepath.Join(sh.Home, "in", name), strings.Join(lines, "\n")+"\n")
		}
		from := start.Add(time.Duration(g.rng.Int64N(int64(g.now.Sub(start) - 5*time.Second))))
		span := []string{"--since", from.Format(time.RFC3339), "--until", from.Add(time.Duration(6+g.rng.IntN(25)) * time.Second).Format(time.RFC3339)}
		want := runJSON[analyze.Total](t, sh, append([]string{"usage", "in"}, span...)...)
		for _, keep := range []string{"conversation", "metadata"} {
			sh.ok(t, append([]string{"export", "in", "--keep", keep, "--output", keep}, span...)...)
			if got := runJSON[analyze.Total](t, sh, "usage", "./"+keep); got.Spend != want.Spend || got.Requests != want.Requests {
				t.Errorf("seed %d, %s: the export has %+v, want %+v", seed, keep, got, want)
			}
		}
	}
}
