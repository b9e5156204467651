package calls

import (
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func TestNamesFile(t *testing.T) {
	for subject, want := range map[string]bool{
		"/home/dev/app/my db/SKILL.md":     true,
		"my db/SKILL.md":                   true,
		`my db\SKILL.md`:                   true,
		"../app/my db/SKILL.md":            true,
		`cat "./my db/SKILL.md" | head`:    true,
		"~/app/my db/SKILL.md":             true,
		"SKILL.md":                         false,
		"other/my db/SKILL.md":             false,
		"/home/dev/app/my db/SKILL.md.bak": false,
	} {
		if got := namesFile(subject, "/home/dev/app", "/home/dev/app/my db/SKILL.md"); got != want {
			t.Errorf("namesFile(%q) = %v", subject, got)
		}
	}
}

func TestAScriptCanUseASkill(t *testing.T) {
	e := &work.Step{Entry: &record.Entry{Session: &record.Session{Cwd: "/app"}, Role: record.ToolResult, Nested: &record.NestedCalls{
		Calls: []record.NestedCall{{Subject: "db/SKILL.md"}, {Subject: "old-db/SKILL.md"}, {Subject: "cat /app/db/SKILL.md"}},
	}}}
	if got := SkillUses(e, record.SectionPart{Name: "db", Path: "/app/db/SKILL.md"}); got != 2 {
		t.Errorf("%d uses, want 2", got)
	}
}
