package report

import (
	"strings"
	"testing"

	"piscope/analyze/timeline"
	"piscope/render"
)

func TestEventLineIsSafeAndFits(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	row := timeline.Row{Event: timeline.Event{
		Type: "a\x1bb", Summary: secret + "\x1b[2J\n" + strings.Repeat("界", 99), Tokens: new(int64(1200)), Origin: "p\x1b",
	}}
	for _, width := range []int{60, 80, 120} {
		line := strings.TrimSuffix(EventLine(&row, render.Options{Width: width}), "\n")
		if render.TextWidth(line) > width || strings.ContainsAny(line, "\x1b\n") || strings.Contains(line, "aB3x") || !strings.Contains(line, "REDACTED") {
			t.Errorf("at %d columns: %q", width, line)
		}
	}
}
