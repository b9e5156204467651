package why

import (
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// The rules whose tips are settings that the replay found to pay.
const (
	ruleCompact  = "compact-sooner"
	ruleLifetime = "cache-lifetime"
	ruleWarming  = "cache-warming"
)

func (c *tipList) settings() {
	var nowhere record.Position
	for _, change := range c.history.Singles() {
		p := c.history.Predict(c.total, change)
		switch {
		case change.Compacts():
			size := c.say.Tokens(slices.Max(slices.Collect(maps.Values(change.CompactModelAt))))
			c.replayed(ruleCompact, size, &p, nowhere, `Raise each model's "reserveTokens" in settings.json; whatif prints the lines.`,
				"Compacting at %s tokens would take %s instead of %s.%s",
				size, c.say.Plural(p.Compactions.Predicted, "compaction"), c.say.Count(p.Compactions.Recorded), c.breakEven(&p))
		case change.Cache == whatif.LongCache:
			c.replayed(ruleLifetime, string(change.Cache), &p, nowhere, "Set PI_CACHE_RETENTION=long in your shell.",
				"A longer cache would outlast enough of your pauses to save more than it costs.")
		case change.Cache == whatif.ShortCache:
			c.replayed(ruleLifetime, string(change.Cache), &p, nowhere, "Unset PI_CACHE_RETENTION in your shell.",
				"Writing to the one-hour cache cost more than the misses that it spared.")
		default:
			c.replayed(ruleWarming, string(change.Warming), &p, nowhere, `Set "cacheWarming": "`+string(change.Warming)+`" in the global settings.json.`,
				"Pi would refresh the cache %s instead of %s.", c.say.Plural(p.Refreshes.Predicted, "time"), c.say.Count(p.Refreshes.Recorded))
		}
	}
}

func (c *tipList) breakEven(p *whatif.Prediction) string {
	switch tokens := analyze.OrZero(p.BreakEven); {
	case p.BreakEven == nil:
		return ""
	case p.Doubtful:
		return " It may not pay: " + c.say.Tokens(tokens) + " tokens read again each time would use it up, and the agent has read more."
	case tokens == 0:
		return " It pays only if the agent seldom asks again for what was dropped."
	default:
		return " It pays unless the agent then reads " + c.say.Tokens(tokens) + " tokens again each time."
	}
}
