package agents_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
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

func askedAgo(id string, ago time.Duration) *st.Session {
	s := st.New(id, "/home/dev/"+id, analyzetest.Now.Add(-ago))
	s.User("go")
	return s
}

func TestTreeMarksOrphansAndCycles(t *testing.T) {
	a, b, c, d := askedAgo("a", 4*time.Hour), askedAgo("b", 3*time.Hour), askedAgo("c", 2*time.Hour), askedAgo("d", time.Hour)
	a.Parent, b.Parent, c.Parent, d.Parent = b.Path(), a.Path(), "/moved/"+a.FileName(), "/gone/2026_lost.jsonl"
	sessions := new(spend.Sessions)
	total := analyzetest.History(t, a, b, c, d).Scan(sessions)
	got := sketch(agents.Tree(sessions, total, 0).Roots)
	for _, want := range []string{"d:orphan", "a:cycle", "b:cycle", "c:child"} {
		if strings.Count(got, want) != 1 {
			t.Errorf("want one %s in %s", want, got)
		}
	}
	for parent, want := range map[string]int{"lost": 1, "a": 2, "none": 0} {
		sessions.Filter.Parent = parent
		if r := sessions.Result(total, spend.ByActivity, 0); r.Count != want {
			t.Errorf("parent %s: %d sessions, want %d", parent, r.Count, want)
		}
	}
}

func TestStatusFollowsTheEnding(t *testing.T) {
	var sessions []*st.Session
	for i, stop := range []string{"stop", "error", "aborted", "length", "toolUse"} {
		s := askedAgo(stop, time.Duration(i+1)*time.Hour)
		s.Reply(st.Reply{Text: "x", Stop: stop})
		s.Thinking("high") // not part of the conversation
		sessions = append(sessions, s)
	}
	list := &spend.Sessions{Clock: spend.Clock{Now: st.Now.UnixMilli(), StaleAfter: 10 * time.Minute}}
	total := analyzetest.History(t, append(sessions, askedAgo("fresh", 5*time.Minute))...).Scan(list)
	const want = "fresh:root:active stop:root:completed error:root:failed aborted:root:aborted length:root:failed toolUse:root:stale"
	if got := sketch(agents.Tree(list, total, 0).Roots); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
