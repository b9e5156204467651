package doctor

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// A Threshold is the settings that decide when Pi compacts a model.
type Threshold struct {
	Model  string
	Window int64 // 0 if unknown
	record.Policy
}

// thresholds warns where a context is past the threshold again soon after each compaction.
// A window that cannot hold the recent tokens is never compacted at all.
func (d diagnosis) thresholds() (found []Finding) {
	for i, t := range d.Thresholds {
		at := t.Window - t.Reserve
		if !t.AutoCompact || t.Window <= t.KeepRecent || at >= t.LeastThreshold() || slices.Contains(d.Thresholds[:i], t) {
			continue
		}
		left := "leaves a threshold of " + d.say.Tokens(at)
		if at <= 0 {
			left = "leaves nothing"
		}
		advice := "Lower reserveTokens and keepRecentTokens for this model, under compaction.modelOverrides in settings.json."
		if t.Window > 2*t.LeastThreshold() {
			advice = fmt.Sprintf("Lower its reserveTokens in settings.json, to well under %s.", d.say.Count(t.Window-t.LeastThreshold()))
		}
		found = append(found, finding("threshold", analyze.Warn,
			"Pi would compact %s over and over: a reserve of %s tokens in a window of %s %s, and each compaction keeps %s.",
			t.Model, d.say.Tokens(t.Reserve), d.say.Tokens(t.Window), left, d.say.Tokens(t.KeepRecent)).advise(advice))
	}
	return found
}
