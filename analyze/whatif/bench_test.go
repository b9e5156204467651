package whatif_test

import (
	"fmt"
	"strings"
	"testing"

	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// BenchmarkUnusedServers should take ten times as long for ten times the servers. Of
// every four, one is listed in the prompt, one has tools whose names can be split in
// two ways, and one is called.
func BenchmarkUnusedServers(b *testing.B) {
	for _, servers := range []int{100, 1000} {
		b.Run(fmt.Sprint(servers), func(b *testing.B) {
			var tools []st.Tool
			var listed strings.Builder
			var called []st.Nested
			for i := range servers {
				name := fmt.Sprintf("mcp__s%d__query", i)
				switch i % 4 {
				case 0:
					fmt.Fprintf(&listed, "\n- mcp__s%d (direct)", i)
				case 1:
					name += "__all"
				case 2:
					called = append(called, st.Nested{Name: name})
				}
				tools = append(tools, st.Tool{Name: name, Description: fill(100)})
			}
			s := st.New("s", "/work", analyzetest.Now)
			s.Model(st.Sonnet)
			s.System(st.System{Sections: []st.Section{st.Tagged("mcp_servers", "Servers:"+listed.String())}, Tools: tools})
			s.User("go")
			s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Nested: called}})
			s.Reply(st.Reply{Text: "done"})
			in := analyzetest.History(b, s)
			for b.Loop() {
				h := newHistory()
				if left := h.Result(in.Scan(h), whatif.Change{}).Change.Without; len(left) != servers*3/4 {
					b.Fatalf("the plan leaves out %d of %d servers", len(left), servers)
				}
			}
		})
	}
}
