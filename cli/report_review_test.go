package cli

import (
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

// The limits come from a pass of their own, which sees what the user withdrew.
func TestReportReviewsWithoutWithdrawnText(t *testing.T) {
	t.Parallel()
	s := st.New("rewound", "/w", st.Now.AddDate(0, 0, -1))
	s.Model(st.Sonnet)
	s.User("Start here.")
	start := s.Reply(st.Reply{Text: "Ready."})
	s.User("Try the quince way.")
	for range 5 {
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "serve --medlar"), Result: st.Result{Text: "Error: damson not found\n\nCommand exited with code 1", IsError: true}})
	}
	s.Reply(st.Reply{Stop: "error", Error: "Your credit balance is too low, greengage."})
	s.BranchTo(start)
	s.User("Another way.")
	s.Reply(st.Reply{Text: "Done."})
	for _, sh := range []shell{historyShell(t, s), historyShell(t, s, st.Numbered(1, "hello"))} {
		for _, keep := range []string{"conversation", "everything"} {
			text := fileText(t, saveReport(t, sh, "--detail", "--keep", keep))
			for _, word := range []string{"medlar", "damson", "greengage"} {
				if strings.Contains(text, word) != (keep == "everything") {
					t.Errorf("--keep %s is wrong about %q", keep, word)
				}
			}
			if !strings.Contains(text, "out of credit") {
				t.Errorf("--keep %s lacks the limit", keep)
			}
		}
	}
}
