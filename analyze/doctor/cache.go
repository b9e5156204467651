package doctor

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/cache"
)

// cache has a finding for the models that never cached, in place of an all-clear, and one for the misses.
func (d diagnosis) cache() []Finding {
	misses := d.cacheMisses()
	if len(d.Cache.Unused) == 0 {
		return misses
	}
	var saving analyze.Dollars
	var models []string
	for _, u := range d.Cache.Unused {
		saving, models = saving+u.Saving, append(models, u.Model)
	}
	f := finding("cache", analyze.Info, "%s went whole sessions without the cache, despite a price for reads. It would have saved about %s of %s spent.",
		strings.Join(models, ", "), d.say.Cost(saving), d.say.Cost(d.Total.Cost))
	if d.largeLoss(saving) {
		f.Level = analyze.Warn
	}
	misses = slices.DeleteFunc(misses, func(f Finding) bool { return f.Level == analyze.OK })
	return append([]Finding{f.advise(d.Cache.Unused[0].Step)}, misses...)
}

// largeLoss reports whether a loss is a fifth of the spend, and worth a look.
func (d diagnosis) largeLoss(loss analyze.Dollars) bool {
	const least analyze.Dollars = 0.10
	return loss >= least && loss*5 >= d.Total.Cost
}

func (d diagnosis) cacheMisses() []Finding {
	c := &d.Cache
	switch {
	case c.MissCount == 0 && d.Total.Tokens.CacheRead+d.Total.Tokens.CacheWrite == 0:
		return nil
	case c.MissCount == 0 && len(d.Exports) == len(d.Contexts):
		return []Finding{finding("cache", analyze.Unknown, "A debug export has no usage by request, so misses cannot be told.").advise("Check the session file.")}
	case c.MissCount == 0:
		return []Finding{finding("cache", analyze.OK, "No cache misses.")}
	case c.LostCount == 0:
		return []Finding{d.noCacheLoss()}
	}
	f := finding("cache", analyze.Info, "%s paid again for %s tokens%s. %s",
		d.say.Plural(c.LostCount, "cache miss"), d.say.Tokens(c.LostTokens), d.cacheLoss(), costliestCause(&c.Losses[0]))
	if more := c.MissCount - c.LostCount; more > 0 {
		f.Message += fmt.Sprintf(" Pi's rule counts %s more, with no loss to show.", d.say.Count(more))
	}
	if c.LostGaps.AtMostMissed == 0 && d.largeLoss(c.LostCost) {
		f.Level = analyze.Warn
	}
	return []Finding{f.see(d.say.Command("cache", nil))}
}

// noCacheLoss is for misses of which none is a loss. Usage that cannot be right may hide one.
func (d diagnosis) noCacheLoss() Finding {
	misses := d.say.Plural(d.Cache.MissCount, "miss")
	for _, n := range d.Cache.NotLost {
		if n.Reason == cache.BadUsage {
			return finding("cache", analyze.Unknown, "Pi's rule counts %s, but the usage behind %s cannot be right, so no loss can be told.",
				misses, d.say.Count(n.Count)).see(d.say.Command("cache", nil))
		}
	}
	return finding("cache", analyze.OK, "Nothing was lost to the cache, though Pi's rule counts %s.", misses)
}

func (d diagnosis) cacheLoss() string {
	c, gaps := &d.Cache, d.Cache.LostGaps
	estimate := ""
	if c.LostEstimate > 0 {
		estimate = fmt.Sprintf(" (an estimated %s at list prices)", d.say.Cost(c.LostEstimate))
	}
	if gaps.UnpricedMissed == c.LostTokens {
		return ", at an unknown cost" + estimate
	}
	loss := fmt.Sprintf("%s of %s spent", d.say.Cost(c.LostCost), d.say.Cost(d.Total.Cost))
	if gaps.AtMostMissed > 0 {
		loss = "at most " + loss
	}
	if gaps.UnpricedMissed > 0 {
		loss += ", leaving out " + d.say.Tokens(gaps.UnpricedMissed) + " unpriced tokens" + estimate
	}
	return ": " + loss
}

func costliestCause(l *cache.Loss) string {
	if l.Cause == cache.CauseNewPrompt {
		return "Costliest pattern: full misses at new prompts. " + l.Likely
	}
	return fmt.Sprintf("Costliest cause: %s.", l.Cause)
}
