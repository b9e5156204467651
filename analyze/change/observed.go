package change

import (
	"math"
	"slices"

	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// most is the share of a period in which a setting must show to be taken as in force throughout.
const most = 0.8

// Observed is the change of settings that r.Changed points to, as far as whatif can replay it, and
// marks the signs that it stands for. It is empty if the periods have no cost of a prompt to compare.
func (a *Split) Observed(r *Result) (c whatif.Change) {
	if r.Verdict == NoPrompts || r.Verdict == NoPrice {
		return c
	}
	before, after := &a.periods[0].signs, &a.periods[1].signs
	for i := range r.Changed { // models come first
		switch s := &r.Changed[i]; s.Name {
		case Model:
			if s.After >= most && s.After > s.Before && a.models.Lookup(s.Of).ListPrices != nil {
				c.Model = s.Of
			}
		case LongCache:
			if s.After >= most && s.After > s.Before {
				c.Cache = whatif.LongCache
			} else if s.After <= 1-most && s.After < s.Before {
				c.Cache = whatif.ShortCache
			}
		case CompactAt:
			if c.Model == "" {
				c.CompactModelAt = newThresholds(before, after)
			} else if sizes := after.contexts.At(c.Model); sizes.automatic() {
				c.CompactAt = sizes.threshold()
			}
		case ResultSize:
			if s.After < s.Before {
				c.CapResults = after.resultCap()
			}
		case Server:
			if s.After == 0 {
				c.Without = append(c.Without, s.Of)
			}
		case Thinking, Warming:
		}
	}
	if slices.ContainsFunc(r.Changed, func(s Setting) bool { return s.Name == Warming }) {
		c.Warming = newWarming(before, after, !c.Empty())
	}
	for i := range r.Changed {
		r.Changed[i].Replayed = replays(&c, &r.Changed[i])
	}
	return c
}

// replays reports whether a sign is one of the change. A replay decides refreshes
// again under any change, and compactions for a new model.
func replays(c *whatif.Change, s *Setting) bool {
	return map[SettingName]bool{
		Model:      c.Model != "",
		LongCache:  c.Cache != "",
		Warming:    !c.Empty(),
		CompactAt:  c.Compacts() || c.Model != "",
		ResultSize: c.CapResults > 0,
		Server:     slices.Contains(c.Without, s.Of),
	}[s.Name]
}

// newWarming is the mode that the later period shows, if it is another. explained
// says that another change may have started or stopped refreshes: Pi sends those that it expects to pay.
func newWarming(before, after *signs, explained bool) record.Warming {
	switch was, is := before.warming(), after.warming(); {
	case was == is, explained && is != record.WarmIdle:
		return ""
	default:
		return is
	}
}

func (t *signs) warming() record.Warming {
	switch {
	case t.warmedIdle:
		return record.WarmIdle
	case t.refreshes > 0:
		return record.WarmStreaming
	}
	return record.WarmOff
}

// newThresholds has the models of both periods whose threshold shows in the later, and is another.
func newThresholds(before, after *signs) map[string]int64 {
	changed := map[string]int64{}
	for model, sizes := range after.contexts.All {
		if earlier, is := before.contexts.Index[model], sizes.threshold(); earlier != nil && is > 0 && sizes.automatic() {
			if byRatio(thresholdDrift)(float64(earlier.threshold()), float64(is)) {
				changed[model] = is
			}
		}
	}
	return changed
}

// contexts are the sizes that one model's context had, in tokens.
type contexts struct {
	sent, compacted []int64
	midRun          bool // a compaction came while the agent worked
}

// automatic reports whether the compactions look like Pi's own. It does not record why it compacted,
// but nobody types /compact in the middle of a run, and few do so three times at one size.
func (c *contexts) automatic() bool {
	const enough = 3
	at, alike := median(c.compacted), 0
	for _, size := range c.compacted {
		if !byRatio(thresholdDrift)(float64(size), at) {
			alike++
		}
	}
	return c.midRun || alike >= enough
}

// threshold is the round size at which the model was compacted. It is 0 if it never was, or if
// over a twentieth of its requests went well past that size: those compactions were made by hand.
func (c *contexts) threshold() int64 {
	const step = 5000
	at := math.Round(median(c.compacted)/step) * step
	past := 0
	for _, size := range c.sent {
		if float64(size) > thresholdDrift*at {
			past++
		}
	}
	if past*20 > len(c.sent) {
		return 0
	}
	return int64(at)
}

// resultCap is the tokens at which results were cut, or 0 unless the longest end
// within 5% of each other and short of the 50 KB at which Pi cuts them itself.
func (t *signs) resultCap() int64 {
	const piLimit, charsPerToken, step = 48_000, 4, 100
	longest := t.longestResults[0]
	if longest > piLimit || float64(t.longestResults[len(t.longestResults)-1]) < 0.95*float64(longest) {
		return 0
	}
	return longest / charsPerToken / step * step
}
