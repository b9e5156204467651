package query

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
	"piscope/report"
)

func TestWhatAnotherProjectCallsIsNotUnused(t *testing.T) {
	start := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	for called, want := range map[string][]string{"read": {"db", "todo"}, "mcp__db__q": {"todo"}, "todo": {"db"}} {
		shop, blog := st.New("shop", "/home/dev/shop", start), st.New("blog", "/home/dev/blog", start.AddDate(-1, 0, 0))
		shop.System(st.System{Tools: []st.Tool{{Name: "mcp__db__q", Description: strings.Repeat("d", 30_000)}, {Name: "todo", Description: strings.Repeat("d", 10_000)}}})
		for range 25 {
			shop.Reply(st.Reply{Usage: st.Sonnet.Price(0, 0, 10_000, 0)})
		}
		blog.Run(st.Reply{Usage: st.Sonnet.Price(10, 0, 0, 0)}, st.Step{Tool: called, Args: st.Object()})
		dir := t.TempDir()
		for name, s := range map[string]*st.Session{"shop.jsonl": shop, "blog.jsonl": blog} {
			if err := os.WriteFile(filepath.Join(dir, name), s.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, c := range []struct {
			req    store.Request
			passes int
		}{
			{store.Request{Extent: store.WholeHistory}, 1},
			{store.Request{Workspace: "/home/dev/shop"}, 2},
			{store.Request{Targets: []string{"shop.jsonl"}}, 2},
		} {
			in, passes := open(t, dir, c.req)
			r, err := Why(t.Context(), in, record.Selector{}, 1, report.Phrasing(nil))
			var got []string
			for _, tip := range slices.DeleteFunc(r.Advice, func(a why.Advice) bool { return !strings.HasPrefix(a.Rule, "unused-") }) {
				got = append(got, tip.Subject)
			}
			if err != nil || !slices.Equal(got, want) || *passes != c.passes {
				t.Errorf("%s called, %+v: unused %v in %d passes, %v; want %v in %d", called, c.req, got, *passes, err, want, c.passes)
			}
			in, _ = open(t, dir, c.req)
			plans, err := Whatif(t.Context(), in, whatif.Change{})
			drops := slices.ContainsFunc(plans.Plans, func(p whatif.Prediction) bool { return slices.Contains(p.Args, "mcp:db") })
			if err != nil || drops != slices.Contains(want, "db") {
				t.Errorf("%s called, %+v: a plan drops the server: %t, %v", called, c.req, drops, err)
			}
		}
	}
}
