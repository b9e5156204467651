package why

import "piscope/analyze/cache"

func lossExpense(l cache.Loss) expense { return expense{l.Cost, l.Estimate, float64(l.Tokens)} }

func (c *tipList) unusedCaches(unused []cache.Unused) {
	for _, u := range unused {
		c.advise("cache-unused", u.Model, expense{cost: u.Saving, sent: float64(u.Tokens)}, u.First, u.Step,
			"%s has a price for cache reads, yet %s paid in full for what had just been sent.", u.Model, c.say.Plural(u.Requests, "request"))
	}
}

// cacheLosses is only for a fault that has a remedy. A pause or a change of model is the user's choice.
func (c *tipList) cacheLosses(losses []cache.Loss) {
	for _, loss := range losses {
		if step := loss.Remedy(); step != "" && loss.Count >= manyMisses {
			c.advise("cache-loss", string(loss.Cause), lossExpense(loss), loss.Worst, step,
				"%s came at the start of a new prompt, with no long pause. %s", c.say.Plural(loss.Count, "cache miss"), loss.Likely)
		}
	}
}
