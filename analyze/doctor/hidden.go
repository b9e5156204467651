package doctor

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// HiddenFailures counts the commands that failed with no error flag.
type HiddenFailures struct {
	Count int64
	Last  record.Position
}

func (h *HiddenFailures) follow(e *work.Step) {
	if e.Counted() && e.Verdict.IsHidden() {
		h.Count, h.Last = h.Count+1, e.Position()
	}
}

// hidden only informs: a red check is ordinary work, and the agent did see its output.
func (d diagnosis) hidden() []Finding {
	if d.Hidden.Count == 0 {
		return nil
	}
	return []Finding{finding("hidden-failures", analyze.Info, "%s failed with no error flag, as after a pipe. Error rates leave those out.", d.say.Plural(d.Hidden.Count, "command")).
		at(d.Hidden.Last).see(d.say.Command("review", nil))}
}
