package whatif_test

import (
	"strings"
	"testing"

	"piscope/analyze/whatif"
	st "piscope/internal/sessiontest"
)

func TestACapSparesWhatItsExtensionSpares(t *testing.T) {
	for _, c := range []struct {
		path   string
		failed bool
		cuts   int64
	}{
		{"main.go", false, 1},
		{"myskills/main.go", false, 1},
		{"main.go", true, 0},
		{"deploy/SKILL.md", false, 0},
		{".pi/skills/deploy/rules.md", false, 0},
		{`C:\pi\skills\deploy\rules.md`, false, 0},
	} {
		s := start("s", st.Sonnet).ask(100).Session
		s.Run(st.Reply{Usage: st.Sonnet.Price(1000, 10, 0, 0)},
			st.Step{Tool: "read", Args: st.Object("path", c.path), Result: st.Result{Text: strings.Repeat("abc ", 10_000), IsError: c.failed}})
		s.Reply(st.Reply{Usage: st.Sonnet.Price(11_010, 10, 0, 0)})
		if r := replay(t, whatif.Change{CapResults: 2000}, s); r.CutResults != c.cuts || (r.Saving > 0) != (c.cuts > 0) {
			t.Errorf("%+v: %d cuts save %v", c, r.CutResults, r.Saving)
		}
	}
}
