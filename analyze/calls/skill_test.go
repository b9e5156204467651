package calls

import (
	"strconv"
	"testing"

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
		quoted := strconv.Quote(subject)
		text := record.Text{Raw: []byte(quoted[1 : len(quoted)-1])}
		if got := namesFile(text, "/home/dev/app", "/home/dev/app/my db/SKILL.md"); got != want {
			t.Errorf("namesFile(%q) = %v", subject, got)
		}
	}
}
