package work

import (
	"slices"

	"piscope/analyze/shell"
	"piscope/internal/record"
)

// judge gives a verdict to the shell calls that a step ends, and returns the step's own.
func judge(e *Step) *shell.Verdict {
	if e.Role == record.UserBash && len(e.Blocks) == 2 {
		return shell.Judge(shell.Run{
			Command: e.Blocks[0].Text.String(), Output: e.Blocks[1].Text.String,
			Flagged: e.ExitCode != 0, Exit: e.ExitCode, Aborted: e.Cancelled, Unseen: !e.Exited,
		})
	}
	c := e.Call
	if c == nil || c.Result == nil {
		return nil
	}
	for i := range c.Inner {
		c.Inner[i].judge()
	}
	c.judge()
	return c.Verdict
}

func (c *Call) judge() {
	if c.Action != record.Shell || c.Status == record.CallUnfinished {
		return
	}
	// A nested call's output is recorded only if it failed.
	unseen := c.Result == nil || slices.ContainsFunc(c.Result.Blocks, func(b record.Block) bool { return b.Evicted })
	c.Verdict = shell.Judge(shell.Run{Command: c.Subject(), Output: c.ErrorText, Flagged: c.Status == record.CallError, Unseen: unseen})
}
