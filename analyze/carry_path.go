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
	// position is where the entry was last put in the context.
	position int32
	flags    nodeFlags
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
	// overridden holds, for an edit of the context, the edit that it took over from.
	overridden map[int32]int32
	// byID covers the first `indexed` steps. Only a distant target needs it.
	byID    map[uint64]int32
	indexed int32
	// work counts the entries that have been walked over or placed.
	work int64
}

// overworked reports whether following the context has stopped being linear. A
// change deep in the context costs as much as what lies above it, which adds up
// only if a file does so all the time to more than any model's window holds.
func (p *carryPath) overworked() bool {
	const free, perEntry = 20_000_000, 100
	return p.work > free+perEntry*int64(p.steps.len)
}

func (p *carryPath) reset() {
	p.steps.len, p.pieces.len = 0, 0
	p.context, p.heights, p.stale = p.context[:0], p.heights[:0], 0
	p.edits, p.overridden, p.byID, p.indexed, p.work = nil, nil, nil, 0, 0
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
	return p.latest(hashID(e.ParentID))
}

// latest finds the last entry with an id, or gives -1.
func (p *carryPath) latest(id uint64) int32 {
	const recent = 64
	for at := p.steps.len - 1; at >= max(0, p.steps.len-recent); at-- {
		if p.steps.at(at).id == id {
			return at
		}
	}
	if p.byID == nil {
		p.byID = make(map[uint64]int32, p.steps.len)
	}
	for ; p.indexed < p.steps.len; p.indexed++ {
		p.byID[p.steps.at(p.indexed).id] = p.indexed + 1
	}
	return p.byID[id] - 1
}

// find returns the entry that a compaction or edit points to, or -1.
func (p *carryPath) find(e *record.Entry) int32 {
	target := int32(-1)
	if e.Ref != "" {
		target = p.latest(hashID(e.Ref))
	} else if e.RefIndex > 0 && e.RefIndex <= int(p.steps.len) {
		target = int32(e.RefIndex - 1)
	}
	if target < 0 || p.holds(target) {
		return target
	}
	if e.Kind != record.Compaction {
		return -1
	}
	at := p.steps.len - 1 // a compaction may keep what an earlier one did not
	for ; at > target; at = p.steps.at(at).parent {
		p.work++
	}
	if at != target {
		return -1
	}
	return at
}

// holds reports whether an entry is in the context.
func (p *carryPath) holds(at int32) bool {
	i := int(p.steps.at(at).position)
	return i < len(p.context) && p.context[i] == at
}

func (p *carryPath) push(at int32) {
	p.steps.at(at).position = int32(len(p.context))
	p.context = append(p.context, at)
}

// enter makes the entry at the new leaf, given that its parent was the old one.
func (p *carryPath) enter(at int32) {
	s := p.steps.at(at)
	if s.flags&isCompaction != 0 {
		p.rebuild(at)
		return
	}
	if p.push(at); s.flags&isEdit == 0 || s.ref < 0 {
		return
	}
	if p.edits == nil {
		p.edits, p.overridden = make(map[int32]int32), make(map[int32]int32)
	}
	if earlier, ok := p.edits[s.ref]; ok {
		p.overridden[at] = earlier
	}
	p.edits[s.ref] = at
	p.touch(s.ref)
}

// leave undoes enter for the last entry of the context.
func (p *carryPath) leave() {
	last := len(p.context) - 1
	at := p.context[last]
	p.context, p.stale = p.context[:last], min(p.stale, last)
	if s := p.steps.at(at); s.flags&isEdit != 0 && s.ref >= 0 {
		delete(p.edits, s.ref)
		if earlier, ok := p.overridden[at]; ok {
			p.edits[s.ref] = earlier
		}
		p.touch(s.ref)
	}
}

// touch notes that an entry's content has changed.
func (p *carryPath) touch(at int32) {
	if p.holds(at) {
		p.stale = min(p.stale, int(p.steps.at(at).position))
	}
}

// moveTo makes an earlier entry the leaf: back to where its branch parts from
// the context, then along it. Only crossing a compaction starts afresh.
func (p *carryPath) moveTo(leaf int32) {
	var branch []int32
	fork := leaf
	for ; fork >= 0 && !p.holds(fork) && p.steps.at(fork).flags&isCompaction == 0; fork = p.steps.at(fork).parent {
		branch = append(branch, fork)
	}
	p.work += int64(len(branch))
	// What a compaction kept is older than the compaction, which leads the context.
	if fork < 0 || !p.holds(fork) || fork <= p.context[0] {
		p.rebuild(leaf)
		return
	}
	for p.context[len(p.context)-1] != fork {
		p.leave()
	}
	for _, at := range slices.Backward(branch) {
		p.enter(at)
	}
}

// rebuild works out the context at leaf as Pi does.
func (p *carryPath) rebuild(leaf int32) {
	p.context, p.stale, p.edits, p.overridden = p.context[:0], 0, nil, nil
	compaction, kept := int32(-1), int32(-1)
	for at := leaf; at >= 0 && (compaction < 0 || kept >= 0 && at >= kept); at = p.steps.at(at).parent {
		p.work++
		switch s := p.steps.at(at); {
		case s.flags&isCompaction == 0:
			p.context = append(p.context, at)
		case compaction < 0:
			compaction, kept = at, s.ref
		}
	}
	path := slices.Clone(p.context)
	if p.context = p.context[:0]; compaction >= 0 {
		p.push(compaction)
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
	p.work += int64(len(p.context) - from)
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
