package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/check"
	st "piscope/internal/sessiontest"
)

// putRuns saves a run for each cost, in whole dollars. Only the first calls a tool.
func putRuns(t *testing.T, sh shell, dir string, dollars ...int) {
	t.Helper()
	for i, d := range dollars {
		s := st.New(fmt.Sprint(dir, i), "/work", testNow.AddDate(0, 0, -i-1))
		s.User("Go.")
		reply := st.Reply{Usage: st.Haiku.Price(d*1_000_000, 0, 0, 0)}
		if i == 0 {
			s.Run(reply, st.Step{Tool: "bash"})
		} else {
			s.Reply(reply)
		}
		putFile(t, filepath.Join(sh.Home, dir, fmt.Sprint(i, ".jsonl")), string(s.Bytes()))
	}
}

func TestDiffOfFoldersIsPerRun(t *testing.T) {
	sh := shell{Home: t.TempDir()}
	putRuns(t, sh, "three", 8, 10, 12)
	putRuns(t, sh, "two", 10, 12)
	putRuns(t, sh, "dear", 20, 22)
	row := func(b, part, name string) check.RunDifference {
		rows := runJSON[check.DiffResult](t, sh, "diff", "three", b).PerRun.Rows
		return rows[slices.IndexFunc(rows, func(d check.RunDifference) bool { return d.Part == part && d.Name == name })]
	}
	cost := row("two", "spend", "cost")
	if cost.A.Mean != 10 || *cost.A.Deviation != 2 || cost.B.Mean != 11 || math.Abs(*cost.B.Deviation-math.Sqrt2) > 1e-9 || !*cost.WithinSpread {
		t.Errorf("cost: %+v against %+v, within the spread: %v", cost.A, cost.B, *cost.WithinSpread)
	}
	if *row("dear", "spend", "cost").WithinSpread {
		t.Error("twice the cost is within the spread")
	}
	if calls := row("two", "tools", "bash: calls"); calls.A.Mean != 1.0/3 || calls.B.Mean != 0.5 {
		t.Errorf("a run that never called bash should count as 0: %+v against %+v", calls.A, calls.B)
	}
	if out := sh.ok(t, "diff", "three", "two").Stdout; !strings.Contains(out, "within spread") || strings.Contains(out, "26.7%") {
		t.Errorf("the table should give means, and not the fall in the total:\n%s", out)
	}
}

func TestUsageAlarm(t *testing.T) {
	sh := shell{Home: t.TempDir()}
	putRuns(t, sh, "ana", 1, 2)
	putRuns(t, sh, "bo", 4)
	local := st.New("local", "/work", testNow.AddDate(0, 0, -1))
	local.Model(st.Model{Provider: "ollama", ID: "mine"})
	local.Reply(st.Reply{Usage: st.Model{}.Price(9_000_000, 0, 0, 0)})
	putFile(t, filepath.Join(sh.Home, "ana", "local.jsonl"), string(local.Bytes())+"{\"type\":\"mess\n")
	for args, want := range map[string]string{
		"--max-cost 7":                            "",
		"--max-cost 6.99":                         "total cost $7.00",
		"--max-cost 4 --by target":                "",
		"--max-cost 3.5 --by target":              "over the limit of $3.50: bo cost $4.00\n",
		"--max-cost 1.5 --by session --limit 1":   "ana1 cost $2.00",
		"--max-cost 0 --since 2031-01-01":         "",
		"--max-cost 0 --model ollama --by target": "",
	} {
		out := sh.run(t, strings.Fields("usage ana bo "+args)...)
		if rang := out.Status == exitCheckFailed; rang != (want != "") || !rang && out.Status != 0 || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s: status %d, %q; want %q", args, out.Status, out.Stderr, want)
		}
	}
}
