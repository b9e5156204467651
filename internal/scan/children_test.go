package scan

import (
	"fmt"
	"testing"
	"time"

	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

func spent(input int) *sessiontest.Usage { return sessiontest.Sonnet.Price(input, 10, 0, 0) }

// withChildren builds a parent that runs n children in turn, each of which spends 110+i tokens.
// report writes the parent's record of one.
func withChildren(t testing.TB, n int, report func(parent, child *sessiontest.Session, i int)) []*record.Session {
	t.Helper()
	parent, files := session("parent"), []string{""}
	for i := range n {
		child := sessiontest.New(fmt.Sprint("child", i), "/app", parent.Now())
		child.Name(fmt.Sprintf("Plan#%08x", i))
		child.Reply(sessiontest.Reply{Usage: spent(100 + i), Duration: time.Second})
		parent.Wait(2 * time.Second)
		report(parent, child, i)
		files = append(files, string(child.Bytes()))
	}
	files[0] = string(parent.Bytes())
	return Order(save(t, files...))
}

func pooled(tool string, beyond int) func(parent, child *sessiontest.Session, i int) {
	return func(parent, child *sessiontest.Session, i int) {
		child.Parent = "000.jsonl"
		r := sessiontest.Result{Usage: spent(100 + i + beyond)}
		if tool == "Agent" {
			r.Details = sessiontest.Object("agentId", fmt.Sprintf("%08x-0", i), "subagentType", "Plan")
		}
		parent.Result(parent.Call(tool, nil), r)
	}
}

// manyChildren gives, with each way of reporting, the tokens that each report adds to those of the files.
var manyChildren = []struct {
	name   string
	beyond int64
	report func(parent, child *sessiontest.Session, i int)
}{
	{"named", 0, pooled("Agent", 0)},
	{"pooled", 7, pooled("get_subagent_result", 7)},
	{"appended", 0, func(parent, _ *sessiontest.Session, i int) { parent.Usage("subagent", spent(100+i)) }},
	{"unmatched", 17, func(parent, _ *sessiontest.Session, _ int) { parent.Usage("subagent", spent(7)) }},
}

func TestManyChildrenCountOnce(t *testing.T) {
	const n, inFiles = 200, 200*110 + 199*200/2
	for _, c := range manyChildren {
		if got, want := run(t, withChildren(t, n, c.report), 1).tokens, inFiles+n*c.beyond; got != want {
			t.Errorf("%s: %d tokens, want %d", c.name, got, want)
		}
	}
	// The first children are far from the latest when they are reported, and the very first is reported in two steps.
	late := withChildren(t, n, func(parent, child *sessiontest.Session, i int) {
		switch i {
		case 0:
			parent.Usage("subagent", spent(100))
			child.Wait(time.Minute)
			child.Reply(sessiontest.Reply{Usage: spent(5)})
		case n - 1:
			for _, input := range []int{101, 5, 102, 101} { // the last has no file left
				parent.Usage("subagent", spent(input))
			}
		}
	})
	if got, want := run(t, late, 1).tokens, int64(inFiles+15+111); got != want {
		t.Errorf("reported late: %d tokens, want %d", got, want)
	}
}

// BenchmarkChildren should take ten times as long for ten times the children.
func BenchmarkChildren(b *testing.B) {
	for _, c := range manyChildren {
		for _, n := range []int{400, 4000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				sessions := withChildren(b, n, c.report)
				for b.Loop() {
					if problems, err := Run(b.Context(), sessions, Options{}); err != nil || len(problems) > 0 {
						b.Fatal(problems, err)
					}
				}
			})
		}
	}
}
