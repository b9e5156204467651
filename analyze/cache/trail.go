package cache

import (
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A trail knows how each entry of a file stands to the latest request on its
// branch, so that a jump takes up the state of the branch that it lands on.
type trail struct {
	steps    record.Trail[trailStep]
	versions branch.Prompts
	prompts  branch.PromptCursor
	unsent   map[int32]bool // replies that an edit cannot change the request through
}

// A trailStep is the state of a branch once an entry is applied.
type trailStep struct {
	request int32 // the Index of the latest request on the branch, plus one
	edited  bool  // something that request sent has since been edited
	asked   bool  // the user has sent a prompt since
	// tokens is the size of that request: 0 if it cannot be right, or a compaction has replaced it.
	tokens int64
}

func (t *trail) reset() {
	t.steps.Reset()
	t.versions.Reset()
	t.prompts, t.unsent = branch.PromptCursor{}, nil
}

// add returns the state that e finds, with e's own edit applied, and the prompt in force.
func (t *trail) add(e *work.Step, plausible bool) (trailStep, *branch.PromptVersion) {
	step := t.steps.At(e.Parent)
	if !branch.Sent(e.Entry) {
		if t.unsent == nil {
			t.unsent = make(map[int32]bool)
		}
		t.unsent[int32(e.Index)] = true
	}
	if e.Kind == record.ContextEdit && e.Target != record.NoEntry {
		wasSent := e.Target+1 < step.request && !t.unsent[e.Target]
		step.edited = step.edited || wasSent
	}
	after := step
	switch {
	case isRequest(e):
		after = trailStep{request: int32(e.Index + 1)}
		if plausible {
			after.tokens = e.Usage.Prompt()
		}
	case e.Role == record.User:
		after.asked = true
	case e.Kind == record.Compaction, e.Clears:
		after.tokens = 0
	}
	t.steps.Set(e.Entry, after)
	return step, t.versions.Follow(e.Entry).Recorded()
}

func isRequest(e *work.Step) bool { return e.Role == record.Assistant && e.Usage.Prompt() > 0 }
