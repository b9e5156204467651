package work

import (
	"piscope/analyze/shell"
	"piscope/internal/record"
)

// judge gives a verdict to the shell calls that a step ends, and returns the step's own.
func (r *callReader) judge(e *Step) *shell.Verdict {
	if e.Role == record.UserBash && len(e.Blocks) == 2 {
		return r.judges.Verdict(shell.Run{
			Command: e.Blocks[0].Text.String(), Output: e.Blocks[1].Text.String, Size: len(e.Blocks[1].Text.Raw),
			Flagged: e.ExitCode != 0, Exit: e.ExitCode, Aborted: e.Cancelled, NoStatus: !e.Exited,
		})
	}
	c := e.Call
	if c == nil || c.Result == nil {
		return nil
	}
	for i := range c.Inner {
		c.Inner[i].judge(r.judges)
	}
	c.judge(r.judges)
	return c.Verdict
}

func (c *Call) judge(by *shell.Judge) {
	if c.Action != record.Shell || c.Status == record.CallUnfinished {
		return
	}
	// A nested call's output is recorded only if it failed.
	run := shell.Run{Command: c.Subject(), Output: c.ErrorText, Flagged: c.Status == record.CallError, Unseen: c.Result == nil}
	if c.Result != nil {
		for i := range c.Result.Blocks {
			b := &c.Result.Blocks[i]
			run.Size, run.Unseen = run.Size+len(b.Text.Raw), run.Unseen || b.Evicted
		}
	}
	c.Verdict = by.Verdict(run)
}
