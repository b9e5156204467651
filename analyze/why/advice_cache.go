package why

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze/cache"
)

func lossExpense(l cache.Loss) expense { return expense{l.Cost, l.Estimate, float64(l.Tokens)} }

// cacheTips lacks the causes that are no evidence for any step.
var cacheTips = map[cache.Cause]struct{ when, step string }{
	cache.CauseIdle:      {"after a pause", "After a break, start a new task with /new rather than in the old context."},
	cache.CauseModel:     {"after a change of model", "Choose the model at the start, or change it right after /compact or /new."},
	cache.CauseThinking:  {"after a change of thinking level", "Choose the thinking level at the start, or change it right after /compact or /new."},
	cache.CausePrompt:    {"after a change to the prompt", "Change instructions, skills and extensions between sessions. `piscope resources --changes` shows what changed."},
	cache.CauseTools:     {"after a change of tools", "Have the tools that a session needs active from its start. `piscope resources --changes` shows which came later."},
	cache.CauseEdit:      {"after a context edit", "Have the extension that edits the context do so less often, or only near its end."},
	cache.CauseBranch:    {"after a jump to another branch", "Go back with /tree soon after a wrong turn, while the earlier prefix is still cached."},
	cache.CauseNewPrompt: {"at the start of a new prompt, with no long pause", ""},
}

func (c *tipList) unusedCaches(unused []cache.Unused) {
	for _, u := range unused {
		c.advise("cache-unused", u.Model, expense{cost: u.Saving, sent: float64(u.Tokens)}, u.First, u.Step,
			"%s has a price for cache reads, yet %s paid in full for what had just been sent.", u.Model, c.say.Plural(u.Requests, "request"))
	}
}

func (c *tipList) cacheLosses(losses []cache.Loss) {
	settingPays := slices.ContainsFunc(c.list, func(a Advice) bool { return a.Rule == ruleLifetime || a.Rule == ruleWarming })
	for _, loss := range losses {
		tip, known := cacheTips[loss.Cause]
		if !known || loss.Cause == cache.CauseIdle && settingPays {
			continue
		}
		c.advise("cache-loss", string(loss.Cause), lossExpense(loss), loss.Worst, cmp.Or(loss.Remedy(), tip.step),
			"%s came %s", c.say.Plural(loss.Count, "cache miss"), strings.TrimSpace(tip.when+". "+loss.Likely))
	}
}
