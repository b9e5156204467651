package analyze

import (
	"slices"

	"piscope/internal/record"
)

// A step is an entry of the session being attributed.
type step struct {
	id     uint64
	parent int32 // index; -1 for a root
	// Its pieces are count of them from first. Those of an edit replace its target's.
	first, count int32
	// ref is the index of an edit's target or a compaction's first kept entry, or -1.
	ref int32
	// prompt indexes the prompt in force after the entry.
	prompt int32
	flags  nodeFlags
}

// A carryPath keeps a carrier's messages in step with the entries of a session
// as they arrive, through branches, compactions and edits.
type carryPath struct {
	steps  pages[step]
	pieces pages[piece]
	// context is the entries that the model sees, in the order it sees them.
	context []int32
	// edits maps an entry of the context to the edit that applies to it.
	edits map[int32]int32
	// stale is where in context the messages stop matching it. Edits come in
	// bursts, so the messages are put right only when a request needs them.
	stale int
	// heights is, for each entry that has been placed, the messages' length before it.
	heights []int32
}

func (p *carryPath) reset() {
	p.steps.len, p.pieces.len = 0, 0
	p.context, p.heights, p.stale = p.context[:0], p.heights[:0], 0
	p.edits = nil
}

// parentOf finds e's parent, nearly always the entry before it.
func (p *carryPath) parentOf(e *record.Entry) int32 {
	at := p.steps.len - 1
	if !e.Jump {
		return at
	}
	if e.ParentID == "" {
		return -1
	}
	for id := hashID(e.ParentID); at >= 0 && p.steps.at(at).id != id; {
		at--
	}
	return at
}

// find looks back through the context for what a compaction or edit points to.
func (p *carryPath) find(e *record.Entry) int32 {
	id := hashID(e.Ref)
	for _, at := range slices.Backward(p.context) {
		if id != 0 && p.steps.at(at).id == id || id == 0 && int(at)+1 == e.RefIndex {
			return at
		}
	}
	if e.Kind != record.Compaction || e.Ref == e.ID && e.RefIndex == 0 {
		return -1
	}
	at := p.steps.len - 1 // a compaction may keep what an earlier one did not
	for at >= 0 && (id == 0 && int(at)+1 != e.RefIndex || id != 0 && p.steps.at(at).id != id) {
		at = p.steps.at(at).parent
	}
	return at
}

// enter makes the entry at the new leaf, given that its parent was the old one.
func (p *carryPath) enter(at int32) {
	s := p.steps.at(at)
	if s.flags&isCompaction != 0 {
		p.rebuild(at)
		return
	}
	p.context = append(p.context, at)
	if s.flags&isEdit != 0 && s.ref >= 0 {
		if p.edits == nil {
			p.edits = make(map[int32]int32)
		}
		p.edits[s.ref] = at
		if p.stale > 0 {
			p.stale = min(p.stale, p.position(s.ref))
		}
	}
}

func (p *carryPath) position(at int32) int {
	i := len(p.context) - 1
	for i > 0 && p.context[i] != at {
		i--
	}
	return max(i, 0)
}

// moveTo makes an earlier entry the leaf. Stepping back over plain entries only
// drops them; anything else needs the context worked out afresh.
func (p *carryPath) moveTo(leaf int32) {
	for i, at := range slices.Backward(p.context) {
		if flags := p.steps.at(at).flags; at < leaf || flags&(isEdit|isCompaction) != 0 || at < p.context[0] { // the last: kept by a compaction
			break
		}
		if at == leaf {
			p.context, p.stale = p.context[:i+1], min(p.stale, i+1)
			return
		}
	}
	p.rebuild(leaf)
}

// rebuild works out the context at leaf as Pi does.
func (p *carryPath) rebuild(leaf int32) {
	p.context, p.stale, p.edits = p.context[:0], 0, nil
	compaction, kept := int32(-1), int32(-1)
	for at := leaf; at >= 0 && (compaction < 0 || kept >= 0 && at >= kept); at = p.steps.at(at).parent {
		switch s := p.steps.at(at); {
		case s.flags&isCompaction == 0:
			p.context = append(p.context, at)
		case compaction < 0:
			compaction, kept = at, s.ref
		}
	}
	path := slices.Clone(p.context)
	if p.context = p.context[:0]; compaction >= 0 {
		p.context = append(p.context, compaction)
	}
	for _, at := range slices.Backward(path) {
		p.enter(at)
	}
}

// place brings the carrier's messages up to date.
func (p *carryPath) place(c *carrier) {
	from := min(p.stale, len(p.heights))
	if from < len(p.heights) {
		c.messages.truncate(int(p.heights[from]), c.scale)
		p.heights = p.heights[:from]
	}
	for _, at := range p.context[from:] {
		p.heights = append(p.heights, int32(len(c.messages.slots)))
		s := p.steps.at(at)
		if s.flags&isEdit != 0 {
			continue
		}
		if edit, ok := p.edits[at]; ok {
			s = p.steps.at(edit)
		}
		for i := range s.count {
			c.messages.push(p.pieces.at(s.first + i))
		}
	}
	p.stale = len(p.context)
}
