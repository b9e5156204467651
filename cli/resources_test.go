package cli

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"piscope/analyze/window"
	st "piscope/internal/sessiontest"
)

func resourcesOf(t *testing.T, s *st.Session, args ...string) window.ResourcesResult {
	t.Helper()
	return runJSON[window.ResourcesResult](t, shell{Stdin: string(s.Bytes())}, append([]string{"resources", "-"}, args...)...)
}

func TestResourcesCountsOneBranch(t *testing.T) {
	s := st.New("r", "/w", testNow)
	s.System(st.System{
		Sections: []st.Section{st.Tagged("skills", "<skill><name>db</name><location>/w/db/SKILL.md</location></skill>")},
		Tools:    []st.Tool{{Name: "read"}},
	})
	s.Custom("supi-status", st.Object("tools", st.Object("registered", []string{"ls", "read"}, "active", []string{"read"})))
	fork := s.User(`<skill name="db" location="/w/db/SKILL.md">`)
	read := st.Step{Tool: "read", Args: st.Object("path", "db/SKILL.md")}
	side := s.Run(st.Reply{}, read, read, read)
	s.BranchTo(fork)
	s.Run(st.Reply{}, read)
	s.User(`<skill name="db2">`)
	s.Compact("", st.Summary{Text: "so far"})

	for at, calls := range map[string]int64{s.Leaf(): 1, side: 3, fork: 0} {
		r := resourcesOf(t, s, "--at", at)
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
	s := st.New("r", "/w", testNow)
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "1234"}, {Name: "b", Text: "12345"}}, Tools: []st.Tool{{Name: "read"}, {Name: "edit"}}})
	s.Compact("", st.Summary{Text: "restates the prompt"})
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "123456789"}, {Name: "b"}}, Tools: []st.Tool{{Name: "read", Description: "file"}}, Remove: []string{"edit"}})
	var got []string
	for _, c := range resourcesOf(t, s, "--changes").Changes {
		got = append(got, fmt.Sprint(c.Line, c.Delta, c.Tokens, c.Sections, c.Tools))
	}
	want := []string{"2 27 27 {[a b] [] []} {[read edit] [] []}", "4 -11 16 {[] [a] [b]} {[] [read] [edit]}"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestResourcesMasksBeforeDiffing(t *testing.T) {
	// The changed line is too far from the key's header to share a hunk with it.
	key := func(middle string) st.System {
		filler := strings.Repeat(strings.Repeat("Qk1x", 16)+"\n", 6)
		text := "-----BEGIN PRIVATE" + " KEY-----\n" + filler + strings.Repeat(middle, 16) + "\n" + filler + "-----END PRIVATE" + " KEY-----"
		return st.System{Sections: []st.Section{{Name: "key", Text: text}}}
	}
	s := st.New("r", "/w", testNow)
	s.System(key("Zm9v"))
	s.System(key("YmFy"))
	sh := shell{Stdin: string(s.Bytes())}
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		diff := sh.ok(t, "resources", "-", "--changes", "--detail", "--format", format).Stdout
		out := diff + sh.ok(t, "resources", "-", "--prompt", "--format", format).Stdout
		if strings.Contains(out, "Zm9v") || strings.Contains(out, "YmFy") || !strings.Contains(diff, "differs only in masked text") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestResourcesPromptIsPlain(t *testing.T) {
	s := st.New("r", "/w", testNow)
	s.System(st.System{Content: "first", Sections: []st.Section{{Name: "a", Text: "old"}, {Name: "b", Text: "\tx\r\n\x1b[2J"}}})
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "new"}}})
	got := shell{Stdin: string(s.Bytes())}.ok(t, "resources", "-", "--prompt").Stdout
	if want := "first\n\nnew\n\n\tx\n␛[2J\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
