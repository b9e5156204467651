package why

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// settings gives a tip for each setting that the replay found to pay.
func (c *tipList) settings() {
	var nowhere record.Position
	for _, change := range c.history.Singles() {
		p := c.history.Predict(c.total, change)
		switch {
		case change.Compacts():
			sizes := c.thresholds(&change)
			count := "no more compactions"
			if n := p.Compactions; n.Predicted != n.Recorded {
				count = c.say.Plural(n.Predicted, "compaction") + " instead of " + c.say.Count(n.Recorded)
			}
			c.replayed("compact-sooner", sizes, &p, nowhere,
				"Compacting at %s tokens would take %s. Summaries can lose instructions, and no replay measures quality.", sizes, count)
		case change.Cache == whatif.LongCache:
			c.replayed("cache-lifetime", string(change.Cache), &p, nowhere, "A longer cache would outlast enough of your pauses to save more than it costs.")
		case change.Cache == whatif.ShortCache:
			c.replayed("cache-lifetime", string(change.Cache), &p, nowhere, "Writing to the one-hour cache cost more than the misses that it spared.")
		default:
			c.replayed("cache-warming", string(change.Warming), &p, nowhere,
				"Pi would refresh the cache %s instead of %s.", c.say.Plural(p.Refreshes.Predicted, "time"), c.say.Count(p.Refreshes.Recorded))
		}
	}
}

// thresholds words the one threshold, or the range of the models'.
func (c *tipList) thresholds(change *whatif.Change) string {
	sizes := slices.Sorted(maps.Values(change.CompactModelAt))
	if len(sizes) == 0 {
		return c.say.Tokens(change.CompactAt)
	}
	return strings.Join(slices.Compact([]string{c.say.Tokens(sizes[0]), c.say.Tokens(sizes[len(sizes)-1])}), " to ")
}

// replayed adds a tip whose saving and step are those of a prediction, if it pays by the
// cautious figure and is not applied already.
func (c *tipList) replayed(rule, subject string, p *whatif.Prediction, at record.Position, format string, args ...any) {
	if !p.Pays() || !p.Pending() {
		return
	}
	stake := expense{p.Saving, analyze.OrZero(p.Estimate).Saving, float64(c.total.Tokens.Total - p.Predicted.Tokens.Total)}
	c.advise(rule, subject, stake, at, "", format, args...)
	tip := c.takeSteps(p)
	tip.Basis, tip.Whatif = Replayed, p.Args
	if tip.Saving != nil {
		tip.CautiousSaving = new(p.CautiousSaving)
	}
	if tip.UnpricedSaving != nil {
		tip.CautiousUnpricedSaving = p.CautiousEstimate
	}
	if analyze.OrZero(p.Weighted).Saving != 0 {
		tip.Weighted = p.Weighted
	}
	if c.say.Command != nil {
		tip.Command = new(c.say.Command("whatif", nil, p.Args...))
	}
}

var indent = regexp.MustCompile(`\n *`)

// takeSteps gives the latest tip a prediction's steps, and returns it.
func (c *tipList) takeSteps(p *whatif.Prediction) *Advice {
	var lines []string
	for _, step := range p.Steps {
		lines = append(lines, step.Heading()+": "+indent.ReplaceAllString(step.Text, " "))
	}
	tip := &c.list[len(c.list)-1]
	tip.Step, tip.Pastes, tip.Notes = strings.Join(append(lines, p.StepNotes...), "\n"), p.Steps, p.StepNotes
	return tip
}
