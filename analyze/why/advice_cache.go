package why

import (
	"slices"

	"piscope/analyze/cache"
)

func lossExpense(l cache.Loss) expense { return expense{l.Cost, l.Estimate, float64(l.Tokens)} }

// cacheStep is empty for a cause that is no evidence for any step.
func cacheStep(cause cache.Cause) (when, step string) {
	switch cause {
	case cache.CauseIdle:
		return "after a pause", "After a break, start a new task with /new rather than in the old context."
	case cache.CauseModel:
		return "after a change of model", "Choose the model at the start, or change it right after /compact or /new."
	case cache.CauseThinking:
		return "after a change of thinking level", "Choose the thinking level at the start, or change it right after /compact or /new."
	case cache.CausePrompt:
		return "after a change to the prompt", "Change instructions, skills and extensions between sessions. `piscope resources --changes` shows what changed."
	case cache.CauseTools:
		return "after a change of tools", "Have the tools that a session needs active from its start. `piscope resources --changes` shows which came later."
	case cache.CauseEdit:
		return "after a context edit", "Have the extension that edits the context do so less often, or only near its end."
	case cache.CauseBranch:
		return "after a jump to another branch", "Go back with /tree soon after a wrong turn, while the earlier prefix is still cached."
	case cache.CauseNewPrompt:
		return "at the start of a new prompt, with no pause", "Update Pi, and check whether an extension changes the system prompt at each prompt."
	}
	return "", ""
}

func (c *tipList) cacheLosses(losses []cache.Loss) {
	settingPays := slices.ContainsFunc(c.list, func(a Advice) bool { return a.Rule == ruleLifetime || a.Rule == ruleWarming })
	for _, loss := range losses {
		when, step := cacheStep(loss.Cause)
		if step == "" || loss.Cause == cache.CauseIdle && settingPays {
			continue
		}
		if loss.BlamesProvider() {
			step = "If it goes on, try the model through another provider."
		}
		likely := ""
		if loss.Likely != "" {
			likely = " " + loss.Likely
		}
		c.advise("cache-loss", string(loss.Cause), lossExpense(loss), loss.Worst, step, "%s came %s.%s", c.say.Plural(loss.Count, "cache miss"), when, likely)
	}
}
