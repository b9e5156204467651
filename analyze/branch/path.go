package branch

import (
	"slices"

	"piscope/internal/record"
)

// A step is an entry of the session, under its Index.
type step struct {
	parent int32
	// target is an edit's target or a compaction's first kept entry.
	target int32
	// position is where the entry was last put in the context.
	position int32
	flags    stepFlags
}

type stepFlags uint8

const (
	isCompaction stepFlags = 1 << iota
	isEdit
	isDrop // an edit that removes its target
	isEditable
	isUsable // a reply that measured the context
)

func flagsOf(e *record.Entry) stepFlags {
	switch {
	case e.Kind == record.Compaction, e.Clears: // which is one with no summary
		return isCompaction
	case e.Kind == record.ContextEdit && e.Omit:
		return isEdit | isDrop
	case e.Kind == record.ContextEdit:
		return isEdit
	case e.ContextSize() > 0:
		return isEditable | isUsable
	case e.Kind == record.CustomMessage, e.Kind == record.Message && e.Role != record.UserBash:
		return isEditable
	}
	return 0
}

// A Path knows which entries the model sees at a leaf, and in what order, through
// branches, compactions and edits. It moves by the difference from one leaf to the
// next, so following a whole file takes time in proportion to its entries.
type Path struct {
	steps   record.Pages[step]
	context []int32
	// edits maps an entry of the context to the edit that applies to it.
	edits map[int32]int32
	// overridden holds, for an edit of the context, the edit that it took over from.
	overridden map[int32]int32
	// changed is the first position of the context to differ since the last Enter began.
	changed int
	// work counts the entries that have been walked over.
	work int64
}

// Overworked reports whether following the context has stopped being linear. A
// change deep in the context costs as much as what lies above it, which adds up
// only if a file does so all the time to more than any model's window holds.
// more is the work that the caller has done on the context, in the same unit.
func (p *Path) Overworked(more int64) bool {
	const free, perEntry = 20_000_000, 100
	return p.work+more > free+perEntry*int64(p.steps.Len)
}

// Reset forgets the file and keeps the memory.
func (p *Path) Reset() {
	p.steps.Len = 0
	*p = Path{steps: p.steps, context: p.context[:0]}
}

// Arrive takes the next entry, and moves to its parent: the context is then that
// of the request which a reply answers.
func (p *Path) Arrive(e *record.Entry) {
	p.link(e)
	if e.Jump {
		p.moveTo(e.Parent)
	}
}

// Enter makes the entry that has arrived the leaf.
func (p *Path) Enter(e *record.Entry) {
	p.changed = len(p.context)
	p.enter(int32(e.Index))
}

// Entries is the Index of each entry that the model sees, valid until the path moves.
func (p *Path) Entries() []int32 { return p.context }

// Unchanged is how many of the first Entries are as they were when the entry before arrived.
func (p *Path) Unchanged() int { return min(p.changed, len(p.context)) }

// Replaced is the entry whose content an edit that has arrived takes the place of, or
// NoEntry if the edit changes nothing.
func (p *Path) Replaced(edit *record.Entry) int32 {
	if !p.applies(int32(edit.Index)) {
		return record.NoEntry
	}
	return p.Content(edit.Target)
}

// applies reports whether an entry is an edit that can change the context.
func (p *Path) applies(at int32) bool {
	target := p.steps.At(at).target
	return p.is(at, isEdit) && p.holds(target) && (p.is(at, isDrop) || p.is(target, isEditable))
}

// Content is the entry whose blocks the model sees in place of one in the
// context: itself or an edit. It is NoEntry for an edit, and for what one dropped.
func (p *Path) Content(at int32) int32 {
	edit, edited := p.edits[at]
	switch {
	case p.is(at, isEdit), edited && p.is(edit, isDrop):
		return record.NoEntry
	case edited:
		return edit
	}
	return at
}

// Seen is Content for any entry: NoEntry as well if it is not in the context.
func (p *Path) Seen(at int32) int32 {
	if !p.holds(at) {
		return record.NoEntry
	}
	return p.Content(at)
}

func (p *Path) is(at int32, flags stepFlags) bool { return p.steps.At(at).flags&flags != 0 }

func (p *Path) link(e *record.Entry) {
	for p.steps.Len < int32(e.Index) { // repeats, which nothing leads to
		p.steps.Add(step{parent: record.NoEntry})
	}
	p.steps.Add(step{parent: e.Parent, target: e.Target, flags: flagsOf(e)})
}

// holds reports whether an entry is in the context.
func (p *Path) holds(at int32) bool {
	if at == record.NoEntry {
		return false
	}
	i := int(p.steps.At(at).position)
	return i < len(p.context) && p.context[i] == at
}

func (p *Path) push(at int32) {
	p.steps.At(at).position = int32(len(p.context))
	p.context = append(p.context, at)
}

// enter makes an entry the leaf, given that its parent was.
func (p *Path) enter(at int32) {
	if p.is(at, isCompaction) {
		p.rebuild(at)
		return
	}
	target, applies := p.steps.At(at).target, p.applies(at)
	p.push(at)
	if !applies {
		return
	}
	if p.edits == nil {
		p.edits, p.overridden = make(map[int32]int32), make(map[int32]int32)
	}
	if earlier, ok := p.edits[target]; ok {
		p.overridden[at] = earlier
	}
	p.edits[target] = at
	p.touch(target)
}

// leave undoes enter for the last entry of the context.
func (p *Path) leave() {
	last := len(p.context) - 1
	at := p.context[last]
	p.context, p.changed = p.context[:last], min(p.changed, last)
	target := p.steps.At(at).target
	if edit, ok := p.edits[target]; !ok || edit != at {
		return
	}
	delete(p.edits, target)
	if earlier, ok := p.overridden[at]; ok {
		p.edits[target] = earlier
	}
	p.touch(target)
}

// touch notes that the content of an entry in the context has changed.
func (p *Path) touch(at int32) { p.changed = min(p.changed, int(p.steps.At(at).position)) }

// moveTo makes an earlier entry the leaf: back to where its branch parts from
// the context, then along it. Only crossing a compaction starts afresh.
func (p *Path) moveTo(leaf int32) {
	var climbed []int32
	fork := leaf
	for ; fork != record.NoEntry && !p.holds(fork) && !p.is(fork, isCompaction); fork = p.steps.At(fork).parent {
		climbed = append(climbed, fork)
	}
	p.work += int64(len(climbed))
	// What a compaction kept is older than the compaction, which leads the context.
	if !p.holds(fork) || fork <= p.context[0] {
		p.rebuild(leaf)
		return
	}
	for p.context[len(p.context)-1] != fork {
		p.leave()
	}
	for _, at := range slices.Backward(climbed) {
		p.enter(at)
	}
}

// rebuild works out the context at leaf as Pi does: the last compaction, what it
// kept, then all that follows.
func (p *Path) rebuild(leaf int32) {
	var entries []int32 // newest first
	at := leaf
	for ; at != record.NoEntry && !p.is(at, isCompaction); at = p.steps.At(at).parent {
		entries = append(entries, at)
	}
	p.context, p.changed, p.edits, p.overridden = p.context[:0], 0, nil, nil
	if at != record.NoEntry {
		entries = append(entries, p.kept(at)...)
		p.push(at)
	}
	p.work += int64(len(entries))
	for _, at := range slices.Backward(entries) {
		p.enter(at)
	}
}

// kept lists what a compaction kept, newest first. That is nothing if its first
// kept entry is not among its ancestors.
func (p *Path) kept(compaction int32) (entries []int32) {
	s := p.steps.At(compaction)
	if s.target == record.NoEntry {
		return nil
	}
	for at := s.parent; at >= s.target; at = p.steps.At(at).parent {
		if !p.is(at, isCompaction) {
			entries = append(entries, at)
		}
		if at == s.target {
			return entries
		}
		p.work++
	}
	return nil
}
