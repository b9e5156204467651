package render

import (
	"slices"
	"testing"
)

func TestCutNamesKeepWhatDiffers(t *testing.T) {
	for _, c := range []struct {
		width       int
		texts, want []string
	}{
		{26, []string{"mcp__harbor_db__describe_table"}, []string{"…harbor_db__describe_table"}},
		{20, []string{"mcp__harbor_db__describe_table", "mcp__harbor_db__describe_index"}, []string{"har…__describe_table", "har…__describe_index"}},
		{30, []string{"tool schema: mcp__harbor_db__describe_table"}, []string{"tool schema: …__describe_table"}},
		{16, []string{"mcp__harbor_db__query call: select 1"}, []string{"harbor_…__query…"}},
		{14, []string{"mcp__work__list_pull_requests", "mcp__home__list_pull_requests"}, []string{"work__l…quests", "home__l…quests"}},
		{16, []string{"chrome_devtools_take_snapshot", "chrome_devtools_take_screenshot"}, []string{"…s_take_snapshot", "…take_screenshot"}},
		{16, []string{"read a_long_name_with_no_twin"}, []string{"read a_long_nam…"}},
	} {
		cutter := newNameCutter(c.texts)
		var got []string
		for _, text := range c.texts {
			got = append(got, cutter.cut(text, c.width))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCutNamesFitAndStayApart(t *testing.T) {
	texts := []string{"mcp__company_tracker_eu_server__list_open_issues", "mcp__company_tracker_us_server__list_open_issues", "mcp__company_tracker_us_server__list_open_epics"}
	cutter := newNameCutter(texts)
	for width := nameLeast; width < len(texts[2]); width++ {
		seen := map[string]bool{}
		for _, text := range texts {
			short := cutter.cut(text, width)
			if TextWidth(short) > width || seen[short] {
				t.Errorf("at %d: %q", width, short)
			}
			seen[short] = true
		}
	}
}

func TestQuotedCommandIsNeverBroken(t *testing.T) {
	got := wrapping{width: 12}.lines("Run `piscope tools --errors`. It shows why.")
	if want := []string{"Run", "`piscope tools --errors`.", "It shows", "why."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
