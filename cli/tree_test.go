package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/internal/sessiontest"
)

// sketch writes a tree as label:relation:status[children].
func sketch(nodes []*agents.Node) string {
	var parts []string
	for _, n := range nodes {
		part := fmt.Sprintf("%s:%s", n.Label, n.Relation)
		if n.Status != nil {
			part += ":" + string(*n.Status)
		}
		if len(n.Children) > 0 {
			part += "[" + sketch(n.Children) + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func ownCosts(nodes []*agents.Node) (sum float64) {
	for _, n := range nodes {
		if n.Own != nil {
			sum += float64(n.Own.Cost)
		}
		sum += ownCosts(n.Children)
	}
	return sum
}

func askedAgo(id string, ago time.Duration) *sessiontest.Session {
	s := sessiontest.New(id, "/home/dev/"+id, testNow.Add(-ago))
	s.User("go")
	return s
}

func TestTreeCostsAddUp(t *testing.T) {
	for _, args := range [][]string{{"tree"}, {"tree", "--since", "2026-06-17"}, {"tree", "8b7a15d3"}, {"tree", "a7305e9b"}} {
		r := runJSON[agents.TreeResult](t, demoShell(t), args...)
		var families float64
		for _, root := range r.Roots {
			families += float64(root.WithDescendants.Cost)
		}
		if own, want := ownCosts(r.Roots), float64(r.Cost); want == 0 || math.Abs(own-want) > 1e-8 || math.Abs(families-want) > 1e-8 {
			t.Errorf("%v: own costs %v, families %v, total %v", args, own, families, want)
		}
	}
}

// The list is a guess from the observer's published description.
func TestRuntimesJoinSessions(t *testing.T) {
	s := askedAgo("main", time.Hour)
	s.Reply(sessiontest.Reply{Text: "done"})
	sh := historyShell(t, s)
	list := putFile(t, filepath.Join(t.TempDir(), "agents.json"), `[
		{"state":{"runtimeId":"r1","sessionId":"main","launcher":"pi"},"observedStatus":"aborted"},
		{"state":{"runtimeId":"r2","sessionId":"main","launcher":"pi"},"observedStatus":"active"},
		{"state":{"runtimeId":"r3","parentId":"r2","sessionId":"gone","launcher":"edc","origin":"crew"},"observedStatus":"failed"}]`)
	tree := runJSON[agents.TreeResult](t, sh, "tree", list)
	if got, want := sketch(tree.Roots), "main:root:active[crew:child:failed] r1:root:aborted"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if tree.Cost == 0 || ownCosts(tree.Roots) != float64(tree.Cost) || tree.Roots[0].Children[0].Own != nil {
		t.Errorf("own costs %v of %v; a runtime with no session must have none", ownCosts(tree.Roots), tree.Cost)
	}
	if all := runJSON[spend.SessionsResult](t, sh, "sessions", list); all.Count != 2 {
		t.Errorf("%d rows, want the session and the runtime without one", all.Count)
	}
	r := runJSON[spend.SessionsResult](t, sh, "sessions", list, "--launcher", "edc")
	if r.Count != 1 || *r.Rows[0].RuntimeID != "r3" || r.Matching.Cost != 0 {
		t.Errorf("--launcher edc: %+v", r)
	}
	type row struct{ Cost *float64 }
	if rows := runJSON[struct{ Rows []row }](t, sh, "sessions", list, "--launcher", "edc").Rows; rows[0].Cost != nil {
		t.Errorf("a runtime with no session costs %v, want null", *rows[0].Cost)
	}
}

func TestDeepChainStaysValidJSON(t *testing.T) {
	t.Parallel()
	const depth = 12_000
	records := []string{`{"state":{"runtimeId":"r0"},"observedStatus":"active"}`}
	for i := 1; i <= depth; i++ {
		records = append(records, fmt.Sprintf(`{"state":{"runtimeId":"r%d","parentId":"r%d"},"observedStatus":"stale"}`, i, i-1))
	}
	list := putFile(t, filepath.Join(t.TempDir(), "agents.json"), "["+strings.Join(records, ",")+"]")
	n := runJSON[agents.TreeResult](t, historyShell(t), "tree", list).Roots[0]
	if n.Descendants.Stale != depth {
		t.Errorf("%d stale descendants, want %d", n.Descendants.Stale, depth)
	}
	for len(n.Children) > 0 {
		n = n.Children[len(n.Children)-1]
	}
	if n.Depth != depth {
		t.Errorf("the last node is at depth %d, want %d", n.Depth, depth)
	}
}

func TestTreeTakesAStatusAndAnAge(t *testing.T) {
	sh := historyShell(t, askedAgo("fresh", 5*time.Minute), askedAgo("old", time.Hour))
	for flags, want := range map[string]string{
		"--status stale":                   "old:root:stale",
		"--status stale --stale-after 1m":  "fresh:root:stale old:root:stale",
		"--status active --stale-after 1d": "fresh:root:active old:root:active",
	} {
		if got := sketch(runJSON[agents.TreeResult](t, sh, strings.Fields("tree "+flags)...).Roots); got != want {
			t.Errorf("%q:\n got %s\nwant %s", flags, got, want)
		}
	}
}
