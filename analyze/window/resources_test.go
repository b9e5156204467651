package window_test

import (
	"fmt"
	"reflect"
	"testing"

	"piscope/analyze/window"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

func resourcesOf(t *testing.T, s *st.Session, at string) *window.Resources {
	t.Helper()
	in := analyzetest.History(t, s)
	resources := window.NewResources(in.Branch(at))
	in.Scan(resources)
	return resources
}

func TestResourcesCountsOneBranch(t *testing.T) {
	s := st.New("r", "/w", analyzetest.Now)
	s.System(st.System{
		Sections: []st.Section{st.Tagged("skills", "<skill><name>db</name><location>/w/db/SKILL.md</location></skill>")},
		Tools:    []st.Tool{{Name: "read"}},
	})
	s.Custom("supi-status", st.Object("tools", st.Object("registered", []string{"ls", "read"}, "active", []string{"read"})))
	fork := s.User("<skill name=\"db\" location=\"/w/db/SKILL.md\">\nUse psql.\n</skill>")
	read := st.Step{Tool: "read", Args: st.Object("path", "db/SKILL.md")}
	side := s.Run(st.Reply{}, read, read, read)
	s.BranchTo(fork)
	s.Run(st.Reply{}, read)
	s.User("<skill name=\"db2\">\nUse mysql.\n</skill>")
	s.Compact("", st.Summary{Text: "so far"})

	for at, calls := range map[string]int64{s.Leaf(): 1, side: 3, fork: 0} {
		r := resourcesOf(t, s, at).Result()
		// {"name":"read","description":"","parameters":{}} is 48 characters.
		if got := r.Tools[0]; got.Calls != calls || got.Tokens != 12 || r.Skills[0].Uses != calls+1 {
			t.Errorf("want %d calls: tool %+v, skill %+v", calls, got, r.Skills[0])
		}
		if !reflect.DeepEqual(r.Loaded.Inactive, []string{"ls"}) {
			t.Errorf("inactive = %q", r.Loaded.Inactive)
		}
	}
}

func TestResourcesChanges(t *testing.T) {
	s := st.New("r", "/w", analyzetest.Now)
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "1234"}, {Name: "b", Text: "12345"}}, Tools: []st.Tool{{Name: "read"}, {Name: "edit"}}})
	s.Compact("", st.Summary{Text: "restates the prompt"})
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "123456789"}, {Name: "b"}}, Tools: []st.Tool{{Name: "read", Description: "file"}}, Remove: []string{"edit"}})
	var got []string
	for _, c := range resourcesOf(t, s, "").Changes(redact.New(), false) {
		got = append(got, fmt.Sprint(c.Line, c.Delta, c.Tokens, c.Sections, c.Tools))
	}
	want := []string{"2 27 27 {[a b] [] []} {[read edit] [] []}", "4 -11 16 {[] [a] [b]} {[] [read] [edit]}"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
