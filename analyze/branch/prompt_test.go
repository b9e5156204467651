package branch_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/branch"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

// One cursor moves through every jump, as the analyses' does.
func TestPromptInForceAtEveryRequest(t *testing.T) {
	for seed := range uint64(25) {
		s, truth := st.Random(seed, 40, analyzetest.Now)
		var prompts branch.Prompts
		var cursor branch.PromptCursor
		requests := truth.Requests
		analyzetest.History(t, s).Scan(visitor(func(e *record.Entry) {
			v := prompts.Follow(e)
			if e.Role != record.Assistant || e.Usage.Prompt() == 0 {
				return
			}
			whole := branch.DiffPrompts(cursor.Prompt(), v.Prompt())
			if excerpt := branch.DiffPrompts(cursor.Compare(cursor.At, v)); !reflect.DeepEqual(excerpt, whole) {
				t.Fatalf("seed %d, line %d: the touched parts differ by %+v, and the whole by %+v", seed, e.Line, excerpt, whole)
			}
			p, sections, tools := cursor.Prompt(), map[string]int{}, map[string]int{}
			for _, section := range p.AllSections() {
				sections[section.Name] = section.Units
			}
			for _, tool := range p.Tools {
				tools[tool.Name] = tool.Units
			}
			if want := requests[0]; !maps.Equal(sections, want.Sections) || !maps.Equal(tools, want.Tools) {
				t.Fatalf("seed %d, line %d: %v and %v, want %v and %v", seed, e.Line, sections, tools, want.Sections, want.Tools)
			}
			if got, want := cursor.Estimate(), p.SectionEstimate()+p.ToolEstimate(); got != want {
				t.Fatalf("seed %d, line %d: the running estimate is %d, and its parts add up to %d", seed, e.Line, got, want)
			}
			requests = requests[1:]
		}))
		if len(requests) > 0 {
			t.Errorf("seed %d: %d requests were not met", seed, len(requests))
		}
	}
}

func TestDiffNamesWhatChangedAndMasksIt(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	s := newSession()
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: "be brief"}, {Name: "same", Text: "x"}}, Tools: []st.Tool{{Name: "read"}}})
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: "use " + secret}}, Tools: []st.Tool{{Name: "bash"}}})
	history := analyzetest.History(t, s).Branch("").Prompt.History()
	if len(history) != 2 {
		t.Fatalf("%d versions, want 2", len(history))
	}
	before, after := history[0].Prompt(), history[1].Prompt()
	d := branch.DiffPrompts(before, after)
	want := branch.PromptDiff{Sections: branch.NameChanges{Changed: []string{"rules"}}, Tools: branch.NameChanges{Added: []string{"bash"}}}
	if !reflect.DeepEqual(d, want) || d.Empty() || !branch.DiffPrompts(after, after).Empty() {
		t.Errorf("got %+v, want %+v", d, want)
	}
	text := d.Unified(redact.New(), before, after)
	if strings.Contains(text, secret) || !strings.Contains(text, "-be brief\n+use ") || !strings.Contains(text, "+++ tool/bash") {
		t.Errorf("the diff is:\n%s", text)
	}
}

func TestOnDemandServersDeclareNoTool(t *testing.T) {
	p := branch.Prompt{
		Sections: []record.Section{{Servers: []string{"zed", "db", "db2", "a"}}, {Servers: []string{"zed"}}},
		Tools:    []record.ToolDecl{{Name: "read"}, {Name: "mcp__db2__query"}, {Name: "mcp__a__b"}},
	}
	if got := p.OnDemand(); !slices.Equal(got, []string{"db", "zed"}) {
		t.Errorf("on demand: %q", got)
	}
}
