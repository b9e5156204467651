package analyze

import (
	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// A cacheTrail knows what a request would carry at each entry of a file, so
// that a jump takes up the state of the branch it lands on. Steps are numbered
// from 1, and 0 is none.
type cacheTrail struct {
	steps pages[trailStep]
	// byID covers the first `indexed` steps. Only a jump or an edit needs it.
	byID    map[uint64]int32
	indexed int32
	prompts promptCursor
}

// A trailStep is the state of a branch once an entry is applied.
type trailStep struct {
	id      uint64 // hashed
	setup   *requestSetup
	request int32 // the latest request on the branch
	edited  bool  // something that request sent has since been edited
	failed  bool  // the entry is a failed reply, which is never sent
}

// A requestSetup is shared by steps, and never changes.
type requestSetup struct {
	prompt   *promptVersion
	thinking string
}

func (t *cacheTrail) reset() { *t = cacheTrail{steps: pages[trailStep]{pages: t.steps.pages}} }

// add returns the step of e, which is valid until the next call.
func (t *cacheTrail) add(e *record.Entry) *trailStep {
	parent := t.steps.len
	if e.Jump {
		parent = t.find(e.ParentID)
	}
	var step trailStep
	if parent > 0 {
		step = *t.steps.at(parent - 1)
	} else {
		step.setup = &requestSetup{thinking: e.Session.Thinking}
	}
	step.id, step.failed = xxh3.HashString(e.ID), e.Failed()
	switch {
	case e.Prompt != nil:
		step.setup = &requestSetup{step.setup.prompt.after(e), step.setup.thinking}
	case e.Kind == record.ThinkingChange:
		step.setup = &requestSetup{step.setup.prompt, e.Thinking}
	case e.Kind == record.ContextEdit:
		if target := t.find(e.Ref); target > 0 && target < step.request && !t.steps.at(target-1).failed {
			step.edited = true
		}
	}
	return t.steps.add(step)
}

func (t *cacheTrail) find(id string) int32 {
	if id == "" {
		return 0
	}
	// Most targets are recent, and finding those spares building the index.
	const recent = 64
	hash := xxh3.HashString(id)
	for n := t.steps.len; n > max(0, t.steps.len-recent); n-- {
		if t.steps.at(n-1).id == hash {
			return n
		}
	}
	if t.byID == nil {
		t.byID = make(map[uint64]int32, t.steps.len)
	}
	for ; t.indexed < t.steps.len; t.indexed++ {
		t.byID[t.steps.at(t.indexed).id] = t.indexed + 1
	}
	return t.byID[hash]
}
