package cli

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/internal/sessiontest"
)

// FuzzCommands puts any text in place of one line of a small session. Every
// command must answer or say why not, and `why` must add up to `usage`.
func FuzzCommands(f *testing.F) {
	lines := slices.Collect(strings.Lines(string(sessiontest.Varied(testNow.Add(-time.Hour)).Bytes())))
	for at, line := range lines {
		if at == 0 || strings.Contains(line, `"thinking":"hm"`) || strings.Contains(line, `"tasks"`) || strings.Contains(line, `"compaction"`) {
			f.Add(uint8(at), line)
		}
	}
	f.Fuzz(func(t *testing.T, at uint8, text string) {
		changed := slices.Clone(lines)
		changed[int(at)%len(lines)] = text
		sh, file := shell{Home: t.TempDir()}, strings.Join(changed, "")
		path := putFile(t, filepath.Join(sh.Home, "s.jsonl"), file)
		for _, command := range strings.Fields("stats sessions tree context resources cache tools mcp doctor review limits timeline retros events why") {
			if out := sh.run(t, command, path); out.Stdout == "" && out.Stderr == "" {
				t.Fatalf("%s said nothing, with status %d", command, out.Status)
			}
			if out := sh.run(t, command, path, "--json"); !json.Valid([]byte(out.Stdout)) && (out.Status == 0 || out.Stderr == "") {
				t.Fatalf("%s --json gave %+v", command, out)
			}
		}
		if usage := sh.run(t, "usage", path, "--json"); usage.Status == 0 {
			checkWhyAddsUp(t, runJSON[why.Result](t, sh, "why", path), decodeJSON[spend.UsageResult](t, usage.Stdout))
		}
		if fileText(t, path) != file {
			t.Fatal("the input changed")
		}
	})
}

// checkWhyAddsUp allows for each source being rounded, and for the precision of a float.
func checkWhyAddsUp(t *testing.T, attributed why.Result, usage spend.UsageResult) {
	var cost, tokens float64
	for _, s := range attributed.Sources {
		if s.Cost < 0 || s.Tokens < 0 {
			t.Fatalf("a source is negative: %+v", s)
		}
		cost, tokens = cost+float64(s.Cost), tokens+float64(s.Tokens)
	}
	if math.Abs(cost-float64(usage.Cost)) > 1e-7+cost*1e-12 || math.Abs(tokens-float64(usage.Tokens.Total)) > float64(len(attributed.Sources)) {
		t.Fatalf("the sources have $%.7f and %.0f tokens; usage has %+v", cost, tokens, usage.Spend)
	}
}

// FuzzDates checks that a period is in order, and that a day or month that was typed is the one that it starts in.
func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2026-09-06", "2026-02", "2026-07-04 09:30+02:00", "Yesterday", "36500d"} {
		f.Add(seed)
	}
	zone, err := time.LoadLocation("America/Santiago") // its clocks skip midnight
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, last, err := parseWhen(text, testNow.In(zone))
		if err != nil {
			return
		}
		typed := strings.Contains(text, "-") && !strings.Contains(text, ":")
		within := strings.HasPrefix(first.Format(time.DateOnly), text) && strings.HasPrefix(last.Format(time.DateOnly), text)
		if last.Before(first) || typed && !within {
			t.Fatalf("got %v to %v", first, last)
		}
	})
}

// FuzzCommitLines takes any output of git. The spend goes to a hash in it, or is uncommitted.
func FuzzCommitLines(f *testing.F) {
	f.Add("[main (root-commit) 3f78685] Fix the cart\n 1 file changed")
	f.Add("hook\r\n[detached HEAD 0123456789ab]\r\n")
	f.Fuzz(func(t *testing.T, output string) {
		s := turnsSession("commit", 0)
		call := s.Call("bash", sessiontest.Object("command", "git commit"))
		s.Reply(sessiontest.Reply{Calls: []sessiontest.Call{call}, Usage: sessiontest.Sonnet.Price(1000, 100, 0, 0)})
		s.Result(call, sessiontest.Result{Text: output})
		rows := strings.Split(shell{}.ok(t, "usage", saveSessions(t, t.TempDir(), s)[0], "--by", "commit", "--format", "csv").Stdout, "\n")
		if key, _, _ := strings.Cut(rows[1], ","); key != spend.Uncommitted && !strings.Contains(output, " "+key+"]") {
			t.Fatalf("got %q", rows)
		}
	})
}
