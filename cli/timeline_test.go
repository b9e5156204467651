package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "piscope/internal/sessiontest"

	"piscope/analyze/timeline"
)

func TestTimelineSelectsRows(t *testing.T) {
	file := tempFile(t, "trace.json", st.SteppedTrace())
	for flags, want := range map[string][]int{
		"":                    {1, 2, 3, 4, 5, 6, 10, 11},
		"--no-compact":        {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
		"--tail 3":            {6, 10, 11},
		"--limit 2":           {1, 2},
		"--last 3s":           {8, 9, 10, 11},
		"--pane 1":            {2, 4, 6, 8, 10},
		"--type turn_start":   {2},
		"--category provider": nil,
		`--search "pear"`:     {10},
		"--search x-request":  {3},
		"--search quince":     nil,
	} {
		var got []int
		for _, row := range runJSON[timeline.Result](t, shell{}, append([]string{"timeline", file}, strings.Fields(flags)...)...).Rows {
			got = append(got, row.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: events %v, want %v", flags, got, want)
		}
	}
}

func TestTimelineOfASession(t *testing.T) {
	text := `{"type":"session","version":3,"id":"s","timestamp":"2026-06-01T10:00:00.000Z","cwd":"/w"}` + "\n"
	for i, p := range [][2]string{{"null", "apple"}, {`"0"`, "abandoned"}, {`"0"`, "cherry"}} {
		text += fmt.Sprintf(`{"type":"message","id":"%d","parentId":%s,"timestamp":"2026-06-01T10:00:0%[1]d.000Z","message":{"role":"user","content":%[3]q}}`+"\n", i, p[0], p[1])
	}
	file := putFile(t, filepath.Join(t.TempDir(), "s.jsonl"), text)
	for flags, want := range map[string][]string{
		"":                        {"User prompt", "User prompt"},
		"--search cherry":         {"User prompt"},
		"--detail":                {"User prompt: apple", "User prompt: cherry"},
		"--detail --all-branches": {"User prompt: apple", "User prompt: abandoned", "User prompt: cherry"},
	} {
		var got []string
		for _, row := range runJSON[timeline.Result](t, shell{}, append([]string{"timeline", file}, strings.Fields(flags)...)...).Rows {
			got = append(got, row.Summary)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: %q, want %q", flags, got, want)
		}
	}
}
